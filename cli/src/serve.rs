//! `tilescope serve`: the page, from a table inside the binary. No request reaches the disk.

use std::io::{self, Write};
use std::net::{IpAddr, Ipv4Addr, SocketAddr, TcpListener};
use std::process::ExitCode;

use anyhow::{Context, Result, anyhow, bail};
use clap::Args;
use tiny_http::{Header, Method, Request, Response, Server, StatusCode};

use crate::input::Misuse;

pub const DEFAULT_ADDRESS: SocketAddr = SocketAddr::new(IpAddr::V4(Ipv4Addr::LOCALHOST), 8642);

struct File {
    name: &'static str,
    etag: &'static str,
    bytes: &'static [u8],
    gzip: &'static [u8],
}

/// Empty without the `page` feature.
static FILES: &[File] = include!(concat!(env!("OUT_DIR"), "/page.rs"));

fn find(name: &str) -> Option<&'static File> {
    FILES.iter().find(|file| file.name == name)
}

#[derive(Args)]
pub struct Serve {
    /// The port; 0 takes any free one [default: 8642, or a free one if that is taken]
    #[arg(long)]
    port: Option<u16>,
    /// The address to listen on. Browsers offer WebGPU only on loopback and over https
    #[arg(long, default_value_t = DEFAULT_ADDRESS.ip())]
    host: IpAddr,
}

impl Serve {
    pub fn run(self) -> Result<ExitCode> {
        let Some(index) = find("index.html") else {
            bail!(Misuse("this tilescope was built without its `page` feature".into()));
        };
        let policy = policy(index).context("the page states no content security policy")?;
        let address = SocketAddr::new(self.host, self.port.unwrap_or(DEFAULT_ADDRESS.port()));
        let listener = match TcpListener::bind(address) {
            Err(_) if self.port.is_none() => TcpListener::bind((self.host, 0)),
            bound => bound,
        };
        let listener = listener.with_context(|| format!("cannot listen on {address}"))?;
        writeln!(io::stdout(), "tilescope is at http://{}/", listener.local_addr()?)?;
        let server = Server::from_listener(listener, None).map_err(|error| anyhow!(error))?;
        for request in server.incoming_requests() {
            // A client that stops reading holds up only itself.
            std::thread::spawn(move || {
                let response = answer(&request, policy);
                request.respond(response)
            });
        }
        Ok(ExitCode::SUCCESS)
    }
}

/// The policy that the page states. Only as a header does it bind the workers too.
fn policy(index: &'static File) -> Option<&'static str> {
    let (_, after) = str::from_utf8(index.bytes).ok()?.split_once("Content-Security-Policy")?;
    after.split_once("content=\"")?.1.split('"').next()
}

fn answer(request: &Request, policy: &str) -> Response<&'static [u8]> {
    let sent = |name: &'static str, part: &str| {
        request
            .headers()
            .iter()
            .any(|header| header.field.equiv(name) && header.value.as_str().contains(part))
    };
    let path = request.url().split('?').next().unwrap_or_default();
    let file = if path == "/" { find("index.html") } else { path.strip_prefix('/').and_then(find) };
    let mut headers =
        vec![("Content-Security-Policy", policy), ("X-Content-Type-Options", "nosniff")];
    let (status, body): (u16, &[u8]) = match file {
        _ if !matches!(request.method(), Method::Get | Method::Head) => {
            headers.push(("Allow", "GET, HEAD"));
            (405, b"")
        }
        None => {
            headers.push(("Content-Type", "text/plain"));
            (404, b"not found\n")
        }
        Some(file) => {
            let kind =
                mime_guess::from_path(file.name).first_raw().unwrap_or("application/octet-stream");
            headers.extend([("Content-Type", kind), ("ETag", file.etag)]);
            headers.extend([("Cache-Control", "no-cache"), ("Vary", "Accept-Encoding")]);
            if sent("If-None-Match", file.etag) {
                (304, b"")
            } else if sent("Accept-Encoding", "gzip") {
                headers.push(("Content-Encoding", "gzip"));
                (200, file.gzip)
            } else {
                (200, file.bytes)
            }
        }
    };
    let headers =
        headers.into_iter().filter_map(|(name, value)| Header::from_bytes(name, value).ok());
    Response::new(StatusCode(status), headers.collect(), body, Some(body.len()), None)
        .with_chunked_threshold(usize::MAX)
}
