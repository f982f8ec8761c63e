//! Source files and artifacts as resources: their URIs, and the pages of their list.

use knockon_engine::ops::resources::{self, ResourceKind};
use knockon_engine::{Call, Error, Result};
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, percent_decode_str, utf8_percent_encode};
use rmcp::ErrorData;
use rmcp::model::{ListResourcesResult, Resource, ResourceContents, ResourceTemplate};
use serde_json::json;

const ESCAPED: &AsciiSet =
    &NON_ALPHANUMERIC.remove(b'/').remove(b'.').remove(b'-').remove(b'_').remove(b'~');
const SMALLEST_PAGE: usize = 200;
/// Each page walks the project, so a large one gets larger pages rather than more.
const MOST_PAGES: usize = 25;

pub fn templates() -> Vec<ResourceTemplate> {
    let template = |kind, about| {
        ResourceTemplate::new(format!("{}:///{{+path}}", scheme(kind)), scheme(kind))
            .with_description(about)
    };
    vec![
        template(ResourceKind::Source, "A text file of the project, by its path from the root"),
        template(ResourceKind::Artifact, "An artifact, by its artifactPath"),
    ]
}

/// The cursor is the last URI of the page before, so a file that comes or goes shifts nothing.
pub fn list(call: Call<'_>, cursor: Option<&str>) -> Result<ListResourcesResult> {
    let foreign =
        |_| Error::invalid_arguments("the cursor is not one of ours", "list from the start");
    let after = cursor.filter(|it| !it.is_empty()).map(parse).transpose().map_err(foreign)?;
    let all = resources::list(call)?;
    let start = after.map_or(0, |(last_kind, last)| {
        all.partition_point(|(kind, path)| (*kind, path.as_str()) <= (last_kind, last.as_str()))
    });
    let end = all.len().min(start + SMALLEST_PAGE.max(all.len().div_ceil(MOST_PAGES)));
    let page = all[start..end].iter().map(|(kind, path)| {
        Resource::new(uri(*kind, path), path.as_str()).with_mime_type(mime_type(path))
    });
    let mut result = ListResourcesResult::with_all_items(page.collect());
    if end < all.len() {
        result.next_cursor = result.resources.last().map(|last| last.uri.clone());
    }
    Ok(result)
}

pub fn read(call: Call<'_>, uri: &str) -> Result<ResourceContents> {
    let (kind, path) = parse(uri)?;
    let text = resources::read(call, kind, &path)?;
    Ok(ResourceContents::text(text, uri).with_mime_type(mime_type(&path)))
}

pub fn refusal(error: &Error, uri: &str) -> ErrorData {
    let mut refusal = super::prompts::refusal(error);
    if error.code.ends_with("_NOT_FOUND") {
        refusal = ErrorData::resource_not_found(refusal.message, refusal.data);
    }
    if let Some(data) = &mut refusal.data {
        data["uri"] = json!(uri);
    }
    refusal
}

fn scheme(kind: ResourceKind) -> &'static str {
    match kind {
        ResourceKind::Artifact => "artifact-file",
        ResourceKind::Source => "source-file",
    }
}

fn uri(kind: ResourceKind, path: &str) -> String {
    format!("{}:///{}", scheme(kind), utf8_percent_encode(path, ESCAPED))
}

/// Also takes `source_file:PATH`, which is no URI, as a scheme cannot hold `_`.
fn parse(uri: &str) -> Result<(ResourceKind, String)> {
    let parts = uri.split_once(':').and_then(|(typed, rest)| {
        let typed = typed.to_lowercase().replace('_', "-");
        let kind = [ResourceKind::Source, ResourceKind::Artifact]
            .into_iter()
            .find(|it| scheme(*it) == typed)?;
        let rest = rest.strip_prefix("///").unwrap_or(rest);
        Some((kind, percent_decode_str(rest).decode_utf8().ok()?.into_owned()))
    });
    parts.ok_or_else(|| {
        let help = "write source-file:///PATH or artifact-file:///PATH, percent-encoded as UTF-8";
        Error::new("RESOURCE_NOT_FOUND", "there is no such resource", help)
    })
}

fn mime_type(path: &str) -> &'static str {
    match path.rsplit_once('.').map(|(_, extension)| extension.to_lowercase()).as_deref() {
        Some("md") => "text/markdown",
        Some("json") => "application/json",
        _ => "text/plain",
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    proptest! {
        #![proptest_config(ProptestConfig { failure_persistence: None, ..ProptestConfig::default() })]

        #[test]
        fn a_path_survives_its_uri(path in "[a2F/%#?:+ é\\\\\n]{0,16}") {
            let uri = uri(ResourceKind::Source, &path);
            prop_assert!(uri.is_ascii() && !uri.contains(['#', '?', ' ', '\n']));
            prop_assert_eq!(parse(&uri).unwrap(), (ResourceKind::Source, path));
        }
    }
}
