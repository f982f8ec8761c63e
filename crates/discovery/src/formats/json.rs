//! JSON that is safe to print.

use serde_json::Value;

use super::acts_on_terminal;

/// One line, which also escapes the characters that JSON allows and a terminal would act on.
pub fn json(report: &Value) -> String {
    let mut line = String::new();
    for letter in report.to_string().chars() {
        if acts_on_terminal(letter) {
            line += &format!("\\u{:04x}", u32::from(letter));
        } else {
            line.push(letter);
        }
    }
    line + "\n"
}
