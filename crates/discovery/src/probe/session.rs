//! One conversation with a server, over any transport and in either era.

use serde_json::{Value, json};

use super::failure::Failure;
use super::http::Http;
use super::rpc::{Answer, Era};
use super::sse::Sse;
use super::stdio::Stdio;
use crate::Transport;

pub struct Session {
    connection: Connection,
    last_id: u64,
    pub era: Era,
}

pub enum Connection {
    Stdio(Box<Stdio>),
    Http(Http),
    Sse(Sse),
}

impl Session {
    pub fn new(connection: Connection) -> Self {
        Self { connection, last_id: 0, era: Era::Legacy(None) }
    }

    pub async fn request(&mut self, method: &str, mut params: Value) -> Answer {
        if let Era::Modern(version) = &self.era {
            params["_meta"] = json!({
                "io.modelcontextprotocol/protocolVersion": version,
                "io.modelcontextprotocol/clientCapabilities": {},
                "io.modelcontextprotocol/clientInfo": client_info(),
            });
        }
        self.last_id += 1;
        let request =
            json!({"jsonrpc": "2.0", "id": self.last_id, "method": method, "params": params});
        match &mut self.connection {
            Connection::Stdio(stdio) => stdio.request(&request).await,
            Connection::Http(http) => http.request(&request, &self.era).await,
            Connection::Sse(sse) => sse.request(&request).await,
        }
    }

    pub async fn notify(&mut self, method: &str) -> Result<(), Failure> {
        let message = json!({"jsonrpc": "2.0", "method": method});
        match &mut self.connection {
            Connection::Stdio(stdio) => {
                stdio.send(&message).await;
                Ok(())
            }
            Connection::Http(http) => http.post(&message, &self.era).await.map(drop),
            Connection::Sse(sse) => sse.send(&message).await,
        }
    }

    pub fn transport(&self) -> Transport {
        match self.connection {
            Connection::Stdio(_) => Transport::Stdio,
            Connection::Http(_) => Transport::Http,
            Connection::Sse(_) => Transport::Sse,
        }
    }

    /// What a child wrote on stderr, as the end of an error's sentence.
    pub fn stderr(&self) -> String {
        match &self.connection {
            Connection::Stdio(stdio) => stdio.stderr.remark(),
            Connection::Http(_) | Connection::Sse(_) => String::new(),
        }
    }

    pub async fn close(self) {
        match self.connection {
            Connection::Stdio(stdio) => stdio.close().await,
            Connection::Http(http) => http.close(&self.era).await,
            Connection::Sse(_) => {}
        }
    }
}

pub fn client_info() -> Value {
    json!({"name": "knockon", "version": env!("CARGO_PKG_VERSION")})
}
