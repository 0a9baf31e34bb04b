use base64::Engine;
use base64::engine::general_purpose::URL_SAFE_NO_PAD;
use tilescope_core::document::{Document, MAX_LINK_BYTES};
use tilescope_core::hardware::Target;

// Links as they were handed out. They must open for ever: add to them, never change one.
const V1_SOURCE_ONLY: &str = "#v1=eNqrVirOLy1KTlWyUlBKVLBV0DDRsdC00jDUMdFUqgUAe6gHTw";
const V1_WHOLE_VIEW: &str = "#v1=eNodjNsOgjAQRH9ls75AQiIoRiTxT3hZy4oktTXt1ksI_-6WtzknM7Ng9CkYxh6Q4ApFW3VlX3RVUw7upsJ4shwNF1QC7KAdUl2P5w4rQKEwseTldP9e2kN2UUj4yS7rRlm30bvt_TnuLf18kpiL75k_qheMbNnIvJUWlEdgGjWejqu2XrNznLHOZPU7KEhIvP4BZqU3Ng";

fn open(link: &str) -> Document {
    Document::from_link(link).expect("a link").unwrap()
}

fn refusal(link: &str) -> String {
    Document::from_link(link).expect("a link").unwrap_err().to_string()
}

fn packed(json: &str) -> String {
    let bytes = miniz_oxide::deflate::compress_to_vec_zlib(json.as_bytes(), 1);
    format!("#v1={}", URL_SAFE_NO_PAD.encode(bytes))
}

#[test]
fn links_of_format_v1_still_open() {
    assert_eq!(open(V1_SOURCE_ONLY), Document::new("a = (4,8):(1,4)"));
    assert_eq!(
        open(&format!("https://example.org/tools/?embed{V1_WHOLE_VIEW}\n")).to_json(),
        r#"{"source":"a = (4,8):(8,1)\nb = coalesce(a)  # 4×8","target":"gfx942","statement":1,"#
            .to_owned()
            + r#""view":{"selection":{"thread":53},"pinned":0},"lesson":"amd/layouts"}"#
    );
}

#[test]
fn a_link_restores_its_document() {
    let mut random = fastrand::Rng::with_seed(1);
    for length in 0..200 {
        let mut document = open(V1_WHOLE_VIEW);
        document.source = (0..length).map(|_| random.char(..)).collect();
        let link = document.link("http://127.0.0.1:8000/#v1=old").unwrap();
        assert_eq!(link.matches('#').count(), 1);
        assert_eq!(open(&link), document);
    }
}

#[test]
fn src_is_decoded_exactly_once_and_keeps_plus() {
    assert_eq!(open("#src=1+2%2525%0Ab%20=%20%E2%88%921").source, "1+2%25\nb = −1");
    assert_eq!(open("#target=gfx950&src=a&utm_source=x").target, Some(Target::Gfx950));
    assert_eq!(open("#src=").source, "");
    assert!(refusal("#src=a&target=sm91").contains("unknown target `sm91`"));
    assert!(refusal("#src=a%20&%203").contains("%26"));
    assert!(refusal("#src=%E2%88").contains("cut off"));
}

#[test]
fn source_is_not_taken_for_a_link() {
    for source in ["", "# src=a", "a = 1 #src=b", "#src=a\nb = 2", "#loc = loc(1)", "#version=2"] {
        assert!(Document::from_link(source).is_none(), "{source}");
    }
}

#[test]
fn no_cut_or_changed_link_opens_as_another_document() {
    for length in 4..V1_WHOLE_VIEW.len() {
        assert!(refusal(&V1_WHOLE_VIEW[..length]).contains("cut off or damaged"), "{length}");
        for letter in ["A", "z", "_", "!"] {
            let mut changed = V1_WHOLE_VIEW.to_owned();
            changed.replace_range(length..=length, letter);
            if let Ok(document) = Document::from_link(&changed).unwrap() {
                assert_eq!(document, open(V1_WHOLE_VIEW));
            }
        }
    }
}

#[test]
fn a_newer_format_says_so() {
    assert!(refusal("#v2=abc").contains("newer version"));
    assert!(refusal(&packed(r#"{"source":"","target":"sm900"}"#)).contains("newer"));
    assert!(refusal(&packed("{}")).contains("missing field `source`"));
    assert!(refusal(&packed(&format!(r#"{{"x":{}"#, "[".repeat(100_000)))).contains("damaged"));
}

#[test]
fn size_is_limited_both_ways() {
    let large = Document::new(" ".repeat(MAX_LINK_BYTES));
    assert!(large.link("").unwrap_err().to_string().contains("too large for a link"));
    assert!(refusal(&packed(&large.to_json())).contains("limit of 2 MiB"));
    let fits = Document::new(" ".repeat(MAX_LINK_BYTES - 100));
    assert_eq!(open(&fits.link("").unwrap()), fits);
}
