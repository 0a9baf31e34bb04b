//! The examples and lessons that are built into the page.

use tilescope_core::document::Example;

pub struct File {
    pub folder: &'static str,
    pub name: &'static str,
    pub text: &'static str,
}

pub static EXAMPLES: &[File] = include!(concat!(env!("OUT_DIR"), "/examples.rs"));

pub static LESSONS: &[File] = include!(concat!(env!("OUT_DIR"), "/lessons.rs"));

impl File {
    pub fn example(&self) -> Example {
        Example::read(self.text).expect("a test reads every example")
    }
}
