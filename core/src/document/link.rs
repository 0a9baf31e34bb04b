//! Permalinks. `#src=..&target=..` is for people to write; `#v1=..` is a document's JSON,
//! compressed with zlib (whose checksum shows damage) and written in base64url.

use base64::Engine;
use base64::engine::general_purpose::URL_SAFE_NO_PAD;
use miniz_oxide::deflate::compress_to_vec_zlib;
use miniz_oxide::inflate::{TINFLStatus, decompress_to_vec_zlib_with_limit};
use percent_encoding::percent_decode_str;

use super::Document;
use crate::diagnostic::{Error, Result, bail, ensure, error};

/// The most that a link holds once decompressed.
pub const MAX_LINK_BYTES: usize = 2 << 20;
/// Chromium opens no address past 2 MiB; this leaves room for the part before the `#`.
const MAX_FRAGMENT_BYTES: usize = 2_000_000;

impl Document {
    /// The permalink to this document on the page at `base`.
    pub fn link(&self, base: &str) -> Result<String> {
        let too_large = || {
            let limit = MAX_LINK_BYTES >> 20;
            error!("this source is too large for a link, which holds {limit} MiB; share the file")
        };
        if self.source.len() > MAX_LINK_BYTES {
            return Err(too_large());
        }
        let json = self.to_json();
        let packed = URL_SAFE_NO_PAD.encode(compress_to_vec_zlib(json.as_bytes(), 6));
        if json.len() > MAX_LINK_BYTES || packed.len() > MAX_FRAGMENT_BYTES {
            return Err(too_large());
        }
        let page = base.split_once('#').map_or(base, |(page, _)| page);
        Ok(format!("{page}#v1={packed}"))
    }

    /// Opens `text` if it is only a link, whole or from its `#` on; `None` if it is anything else.
    pub fn from_link(text: &str) -> Option<Result<Self>> {
        let text = text.trim_start_matches('\u{feff}').trim();
        let (page, fragment) = text.split_once('#')?;
        let is_address = page.contains("://") && !page.contains(char::is_whitespace);
        if !(page.is_empty() || is_address) || fragment.contains('\n') {
            return None;
        }
        let mut fields = fragment.split('&').filter_map(|field| field.split_once('='));
        let (key, value) = fields.find(|&(key, _)| key == "src" || version(key).is_some())?;
        // `# note &src=x` is a comment.
        if fragment.split('=').next()?.contains(char::is_whitespace) {
            return None;
        }
        Some(match version(key) {
            None => plain(fragment),
            Some("1") => packed(value),
            Some(_) => Err(error!(
                "this link has format {key}, from a newer version of tilescope; this one reads v1"
            )),
        })
    }
}

fn version(key: &str) -> Option<&str> {
    key.strip_prefix('v').filter(|digits| digits.parse::<u64>().is_ok_and(|number| number > 0))
}

fn damaged() -> Error {
    error!("this link is cut off or damaged; ask for it again, and copy all of it")
}

fn past_limit() -> Error {
    error!("this link holds more than the limit of {} MiB", MAX_LINK_BYTES >> 20)
}

fn plain(fragment: &str) -> Result<Document> {
    let mut document = Document::default();
    for field in fragment.split('&').filter(|field| !field.is_empty()) {
        let decoded = |value| percent_decode_str(value).decode_utf8().map_err(|_| damaged());
        match field.split_once('=') {
            Some(("src", source)) => document.source = decoded(source)?.into_owned(),
            Some(("target", "")) => {}
            Some(("target", target)) => document.target = Some(decoded(target)?.parse()?),
            // Trackers and later versions add fields of their own.
            Some((key, _)) if key.bytes().all(|c| c.is_ascii_alphanumeric() || c == b'_') => {}
            _ => bail!("this link is cut off or damaged: an & in its source must be written %26"),
        }
    }
    if document.source.len() > MAX_LINK_BYTES {
        return Err(past_limit());
    }
    Ok(document)
}

fn packed(text: &str) -> Result<Document> {
    ensure!(text.len() <= 2 * MAX_LINK_BYTES, "{}", past_limit());
    let bytes = URL_SAFE_NO_PAD.decode(text.trim_end_matches('=')).map_err(|_| damaged())?;
    let json = decompress_to_vec_zlib_with_limit(&bytes, MAX_LINK_BYTES).map_err(|error| {
        if error.status == TINFLStatus::HasMoreOutput { past_limit() } else { damaged() }
    })?;
    Document::from_json(&json)
        .map_err(|cause| error!("this link is damaged, or from a newer tilescope: {cause}"))
}
