//! A type that can be read prints as a type that reads to the same.

#![no_main]

use tilescope_core::syntax::read_type;

libfuzzer_sys::fuzz_target!(|text: &str| {
    match read_type(text, "t") {
        Ok(value) => {
            let printed = value.to_string();
            assert_eq!(read_type(&printed, "t").map(|again| again.to_string()), Ok(printed));
        }
        Err(error) => assert!(error.span.is_some_and(|span| span.end <= text.len())),
    }
});
