//! The INI dialect that pytest reads.

/// The keys and values of the section `name`, if the text has it.
pub fn section(text: &str, name: &str) -> Option<Vec<(String, String)>> {
    let mut entries: Option<Vec<(String, String)>> = None;
    for line in text.split(['\n', '\r']).map(str::trim_end) {
        let content = line.trim_start();
        if content.is_empty() || content.starts_with(['#', ';']) {
            continue;
        }
        if let Some(header) = line.strip_prefix('[') {
            if entries.is_some() {
                break;
            }
            entries =
                header.split_once(']').filter(|(found, _)| *found == name).map(|_| Vec::new());
        } else if let Some(entries) = &mut entries {
            if content.len() < line.len() {
                if let Some((_, value)) = entries.last_mut() {
                    value.push('\n');
                    value.push_str(content);
                }
            } else if let Some((key, value)) = line.split_once(['=', ':']) {
                entries.push((key.trim().to_owned(), value.trim().to_owned()));
            }
        }
    }
    entries
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    proptest! {
        #[test]
        fn line_ends_and_blank_lines_change_nothing(body in "[ab =:#\\[\\]\n]{0,40}") {
            let text = format!("[pytest]\n{body}");
            let entries = section(&text, "pytest");
            prop_assert!(entries.is_some());
            prop_assert_eq!(section(&text.replace('\n', "\r\n\r\n"), "pytest"), entries);
        }
    }
}
