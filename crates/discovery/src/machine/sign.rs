//! The kinds of evidence and their weights, which docs/reference/detection.md lists.

use crate::Evidence;

#[derive(Clone, Copy)]
pub struct Sign(&'static str, f64);

pub const COMMAND_LINE: Sign = Sign("command_line", 0.6);
pub const PARENT_PROCESS: Sign = Sign("parent_process", 0.5);
pub const STDIO_PIPES: Sign = Sign("stdio_pipes", 0.3);
pub const LISTENING_SOCKET: Sign = Sign("listening_socket", 0.1);
pub const CONTAINER_LABEL: Sign = Sign("container_label", 0.7);
pub const CONTAINER_IMAGE: Sign = Sign("container_image", 0.6);
pub const CONTAINER_NAME: Sign = Sign("container_name", 0.3);
pub const PUBLISHED_PORT: Sign = Sign("published_port", 0.1);

impl Sign {
    pub fn seen(self, description: impl Into<String>) -> Evidence {
        Evidence { kind: self.0, description: description.into(), confidence: self.1 }
    }
}
