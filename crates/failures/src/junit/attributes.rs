//! The values in a report's tags.

use std::borrow::Cow;

use quick_xml::events::BytesStart;
use quick_xml::events::attributes::AttrError;

use super::text::unescape;

/// The values of the named attributes; empty for one that is missing.
pub fn attributes<'a, const N: usize>(
    tag: &'a BytesStart,
    names: [&str; N],
) -> Result<[Cow<'a, str>; N], AttrError> {
    let mut values = [const { Cow::Borrowed("") }; N];
    // The check for repeated attributes is quadratic.
    for attribute in tag.attributes().with_checks(false) {
        let attribute = attribute?;
        if let Some(at) = names.iter().position(|name| name.eq_ignore_ascii_case(attribute.key.0)) {
            values[at] = match attribute.value {
                Cow::Borrowed(value) => unescape(value),
                Cow::Owned(value) => unescape(&value).into_owned().into(),
            };
        }
    }
    Ok(values)
}

/// Reads `1.5`, `1,234.5`, `1.234,5`, `1,5`, `1.5s` and `15ms`.
pub fn seconds(time: &str) -> Option<f64> {
    if !time.contains(|c: char| c.is_ascii_digit()) {
        return None;
    }
    let localised = || {
        let (number, unit) = match time.trim().strip_suffix("ms") {
            Some(number) => (number, 0.001),
            None => (time.trim().trim_end_matches('s'), 1.0),
        };
        let (whole, fraction) = number.trim().rsplit_once(['.', ',']).unwrap_or((number, "0"));
        let number = format!("{}.{fraction}", whole.replace(['.', ',', ' '], ""));
        number.parse::<f64>().ok().map(|number| number * unit)
    };
    time.parse().ok().or_else(localised).filter(|time: &f64| time.is_finite() && *time >= 0.0)
}
