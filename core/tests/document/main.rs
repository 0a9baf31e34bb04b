mod editing;
mod links;
