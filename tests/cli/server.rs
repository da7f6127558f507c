//! A loopback HTTP server that can also misbehave.

use std::io::{BufRead, BufReader, Write};
use std::net::{TcpListener, TcpStream};
use std::sync::{Arc, Mutex};

pub enum Reply {
    Whole(u16, Vec<u8>),
    /// Promises the whole body, and hangs up in the middle.
    Cut(Vec<u8>),
    Redirect(String),
    /// Says nothing until the client gives up.
    Silent,
}

impl Reply {
    pub fn ok(body: impl Into<Vec<u8>>) -> Reply {
        Reply::Whole(200, body.into())
    }

    pub fn status(code: u16) -> Reply {
        Reply::Whole(code, b"{}".to_vec())
    }
}

pub struct Request<'a> {
    pub path: &'a str,
    /// The server's own address.
    pub origin: &'a str,
    /// How often this path was asked for before.
    pub repeats: usize,
    pub authorization: Option<&'a str>,
}

pub struct Server {
    pub url: String,
    asked: Arc<Mutex<Vec<String>>>,
}

impl Server {
    pub fn start(answer: impl Fn(Request) -> Reply + Send + Sync + 'static) -> Server {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let url = format!("http://{}", listener.local_addr().unwrap());
        let server = Server { url: url.clone(), asked: Arc::default() };
        let shared = Arc::new((answer, url, server.asked.clone()));
        std::thread::spawn(move || {
            for stream in listener.incoming().flatten() {
                let shared = shared.clone();
                std::thread::spawn(move || serve(&stream, &shared.0, &shared.1, &shared.2));
            }
        });
        server
    }

    pub fn asked(&self) -> Vec<String> {
        self.asked.lock().unwrap().clone()
    }
}

fn serve(
    mut stream: &TcpStream,
    answer: &impl Fn(Request) -> Reply,
    origin: &str,
    asked: &Mutex<Vec<String>>,
) {
    let mut lines = BufReader::new(stream).lines().map_while(Result::ok);
    let head: Vec<_> = lines.by_ref().take_while(|line| !line.is_empty()).collect();
    let Some(path) = head.first().and_then(|line| line.split(' ').nth(1)) else { return };
    let repeats = {
        let mut asked = asked.lock().unwrap();
        asked.push(path.to_owned());
        asked.iter().filter(|it| *it == path).count() - 1
    };
    let authorization = head.iter().find_map(|line| line.strip_prefix("authorization: "));
    let mut location = String::new();
    let (status, length, body) = match answer(Request { path, origin, repeats, authorization }) {
        Reply::Whole(status, body) => (status, body.len(), body),
        Reply::Cut(body) => (200, body.len(), body[..body.len() / 2].to_vec()),
        Reply::Redirect(to) => {
            location = format!("Location: {to}\r\n");
            (302, 0, Vec::new())
        }
        Reply::Silent => return lines.for_each(drop),
    };
    let head = format!(
        "HTTP/1.1 {status} X\r\n{location}Content-Length: {length}\r\nConnection: close\r\n\r\n"
    );
    stream.write_all(&[head.as_bytes(), &body].concat()).ok();
}
