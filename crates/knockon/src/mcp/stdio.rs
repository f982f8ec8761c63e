//! The stdio transport, which refuses a request that is past the limit.
//!
//! rmcp answers such a request only if its id comes early. The TypeScript SDK writes the id last,
//! so its clients would wait for an answer that never comes.

use rmcp::model::RequestId;
use rmcp::service::{RxJsonRpcMessage, TxJsonRpcMessage};
use rmcp::transport::Transport;
use rmcp::transport::async_rw::AsyncRwTransport;
use rmcp::{ErrorData, RoleServer};
use tokio::sync::mpsc::{self, UnboundedReceiver};
use tokio_util::io::InspectReader;
use tokio_util::sync::CancellationToken;

use super::MAX_MESSAGE_BYTES;

/// How much of a line's end is searched for the id.
const TAIL_BYTES: usize = 256;

/// Cancels `closed` when stdin ends.
pub fn transport(closed: CancellationToken) -> impl Transport<RoleServer, Error = std::io::Error> {
    let (refuse, refused) = mpsc::unbounded_channel();
    let (mut length, mut tail) = (0, Vec::new());
    let stdin = InspectReader::new(tokio::io::stdin(), move |read: &[u8]| {
        if read.is_empty() {
            closed.cancel();
        }
        for part in read.split_inclusive(|&byte| byte == b'\n') {
            length += part.len();
            tail.extend_from_slice(part);
            tail.drain(..tail.len().saturating_sub(TAIL_BYTES));
            if part.ends_with(b"\n") {
                if length > MAX_MESSAGE_BYTES
                    && let Some(id) = closing_id(&tail)
                {
                    let _ = refuse.send(id);
                }
                length = 0;
            }
        }
    });
    let inner = AsyncRwTransport::new_server(stdin, tokio::io::stdout())
        .with_max_line_length(MAX_MESSAGE_BYTES);
    SizeLimited { inner, refused }
}

/// The id of a message that ends in `tail`, if it is the last member.
fn closing_id(tail: &[u8]) -> Option<RequestId> {
    let tail = String::from_utf8_lossy(tail);
    let (_, after) = tail.trim_end().strip_suffix('}')?.rsplit_once("\"id\"")?;
    serde_json::from_str(after.trim_start().strip_prefix(':')?).ok()
}

struct SizeLimited<T> {
    inner: T,
    refused: UnboundedReceiver<RequestId>,
}

impl<T: Transport<RoleServer>> Transport<RoleServer> for SizeLimited<T> {
    type Error = T::Error;

    fn send(
        &mut self,
        message: TxJsonRpcMessage<RoleServer>,
    ) -> impl Future<Output = Result<(), Self::Error>> + Send + 'static {
        self.inner.send(message)
    }

    async fn receive(&mut self) -> Option<RxJsonRpcMessage<RoleServer>> {
        loop {
            let id = tokio::select! {
                message = self.inner.receive() => return message,
                Some(id) = self.refused.recv() => id,
            };
            let why = format!("the message is over the limit of {MAX_MESSAGE_BYTES} bytes");
            let error = ErrorData::invalid_request(why, None);
            tokio::spawn(self.inner.send(TxJsonRpcMessage::<RoleServer>::error(error, Some(id))));
        }
    }

    fn close(&mut self) -> impl Future<Output = Result<(), Self::Error>> + Send {
        self.inner.close()
    }
}
