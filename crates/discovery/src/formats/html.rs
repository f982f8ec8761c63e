//! One page that loads nothing and runs nothing.

use askama::Template;

use super::printable;
use crate::{Report, Server};

#[derive(Template)]
#[template(path = "report.html")]
struct Page<'a> {
    report: &'a Report,
    servers: Vec<&'a Server>,
    sockets: Vec<&'a Server>,
}

pub fn html(report: &Report) -> std::io::Result<String> {
    let (sockets, servers) = report.servers.iter().partition(|server| server.is_bare_socket());
    let page = Page { report, servers, sockets }.render().map_err(std::io::Error::other)?;
    Ok(printable(&page) + "\n")
}
