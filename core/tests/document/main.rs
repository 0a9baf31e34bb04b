mod editing;
mod links;
mod shelves;
