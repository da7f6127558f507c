//! A loopback server that notes its requests, and can answer with any bytes, or with none.

use std::io::Write;
use std::sync::{Arc, Mutex};

use serde_json::Value;

#[derive(Clone, Debug)]
pub struct Seen {
    pub method: String,
    pub url: String,
    pub headers: Vec<(String, String)>,
    pub body: String,
}

impl Seen {
    pub fn header(&self, name: &str) -> Option<&str> {
        self.headers
            .iter()
            .find(|(own, _)| own.eq_ignore_ascii_case(name))
            .map(|(_, value)| value.as_str())
    }

    pub fn query(&self) -> Vec<(String, String)> {
        let query = self.url.split_once('?').unwrap_or_default().1;
        url::form_urlencoded::parse(query.as_bytes()).into_owned().collect()
    }

    pub fn number(&self, name: &str) -> Option<usize> {
        self.query()
            .into_iter()
            .find(|(own, _)| own == name)
            .map(|(_, value)| value.parse().unwrap())
    }
}

pub struct Mock {
    pub url: String,
    seen: Arc<Mutex<Vec<Seen>>>,
}

impl Mock {
    /// `answer` writes the whole HTTP response.
    pub fn raw(
        answer: impl Fn(&Seen, &mut dyn Write) -> std::io::Result<()> + Send + Sync + 'static,
    ) -> Mock {
        let server = tiny_http::Server::http("127.0.0.1:0").unwrap();
        let mock = Mock { url: format!("http://{}", server.server_addr()), seen: Arc::default() };
        let (log, answer) = (mock.seen.clone(), Arc::new(answer));
        std::thread::spawn(move || {
            for mut request in server.incoming_requests() {
                let seen = Seen {
                    method: request.method().to_string(),
                    url: request.url().to_owned(),
                    headers: request
                        .headers()
                        .iter()
                        .map(|it| (it.field.to_string(), it.value.to_string()))
                        .collect(),
                    body: std::io::read_to_string(request.as_reader()).unwrap(),
                };
                log.lock().unwrap().push(seen.clone());
                let (answer, mut writer) = (answer.clone(), request.into_writer());
                std::thread::spawn(move || {
                    answer(&seen, &mut writer).and_then(|()| writer.flush())
                });
            }
        });
        mock
    }

    pub fn json(answer: impl Fn(&Seen) -> (u16, Value) + Send + Sync + 'static) -> Mock {
        Mock::raw(move |seen, out| {
            let (status, body) = answer(seen);
            respond(out, status, "content-type: application/json", body.to_string())
        })
    }

    pub fn seen(&self) -> Vec<Seen> {
        self.seen.lock().unwrap().clone()
    }

    pub fn last(&self) -> Seen {
        self.seen().pop().expect("no request came")
    }
}

pub fn respond(
    out: &mut dyn Write,
    status: u16,
    headers: &str,
    body: impl AsRef<[u8]>,
) -> std::io::Result<()> {
    let length = body.as_ref().len();
    write!(
        out,
        "HTTP/1.1 {status} Status\r\nconnection: close\r\ncontent-length: {length}\r\n{headers}\r\n\r\n"
    )?;
    out.write_all(body.as_ref())
}

pub fn hang() -> std::io::Result<()> {
    loop {
        std::thread::park();
    }
}
