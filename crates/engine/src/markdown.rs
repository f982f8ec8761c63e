//! The project's text inside a prompt.

/// `text` as a code block that nothing in it can close. It loses its middle until the block
/// weighs at most `bytes`: Python puts the error last, and JavaScript first.
pub(crate) fn fenced(text: &str, bytes: usize) -> String {
    let mut kept = text.len().min(bytes);
    loop {
        let inner = if kept == text.len() { text.to_owned() } else { ends(text, kept / 2) };
        let longest = inner.split(|letter| letter != '`').map(str::len).max().unwrap_or(0);
        let fence = "`".repeat(longest.max(2) + 1);
        let block = format!("{fence}\n{}\n{fence}", inner.trim_end());
        if kept == 0 || weight(&block) <= bytes {
            return block;
        }
        kept = kept * 7 / 8;
    }
}

/// Its bytes in a JSON answer.
pub(crate) fn weight(text: &str) -> usize {
    serde_json::Value::from(text).to_string().len()
}

/// Up to `bytes` of each end, in whole lines where there are any.
fn ends(text: &str, bytes: usize) -> String {
    let head = &text[..text.floor_char_boundary(bytes)];
    let tail = &text[text.ceil_char_boundary(text.len() - bytes)..];
    let head = head.rfind('\n').filter(|at| *at > bytes / 2).map_or(head, |at| &head[..at]);
    let tail = tail.find('\n').filter(|at| *at < bytes / 2).map_or(tail, |at| &tail[at + 1..]);
    format!("{head}\n[…]\n{tail}")
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    proptest! {
        #[test]
        fn any_text_fits_and_stays_inside(text in "[`\"\né\u{1}a]{0,300}", bytes in 30..400usize) {
            let block = fenced(&text, bytes);
            prop_assert!(weight(&block) <= bytes);
            prop_assert_eq!(block.matches(block.lines().next().unwrap()).count(), 2);
        }
    }
}
