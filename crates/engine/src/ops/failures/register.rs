//! One failure that is typed in, recorded as a run of one test.

use jiff::Timestamp;
use knockon_failures::{Project, Registered, read_registered};
use knockon_model::{Files, MAX_LINE, RepoPath, Run, TestId};
use knockon_secrets::is_secret_name;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

use super::debug::next_principle;
use super::known_tests::{UnknownTest, unknown_test};
use super::lookup::not_found;
use crate::history::RunData;
use crate::{Answer, Call, Error, Result};

const MAX_NAME_BYTES: usize = 4096;
/// Each is searched for in all of the failure's text.
const MAX_SECRETS: usize = 200;

#[derive(Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct RegisterInput {
    /// Best as pytest's node id
    pub test_name: String,
    pub file_path: String,
    pub line_number: u32,
    pub error_message: String,
    pub traceback: String,
    /// Variables by name. Secrets are redacted
    pub locals: Option<Map<String, Value>>,
    pub label: Option<String>,
}

#[derive(Debug, Serialize, JsonSchema)]
pub struct Registration {
    #[serde(rename = "failureId")]
    pub failure_id: String,
    #[serde(rename = "sessionId")]
    pub session_id: String,
    pub test_name: TestId,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub unknown_test: Option<UnknownTest>,
    pub message: String,
    pub next_step: String,
}

impl Answer for Registration {}

pub fn register(call: Call<'_>, input: RegisterInput) -> Result<Registration> {
    let typed = typed(&input)?;
    let checkout = call.checkout()?;
    let matcher = call.matcher(checkout.tree());
    let project = Project { files: &checkout, matcher: &matcher, hints: &[""] };
    let functions = |path: &RepoPath| {
        let outline = checkout.text(path).and_then(|text| knockon_syntax::outline(path, &text));
        outline.into_iter().flat_map(|it| it.functions).map(|function| function.name).collect()
    };
    let result = read_registered(&typed, &project, functions);
    let (test, label) = (&result.id.clone(), input.label.as_deref().unwrap_or_default());
    let data = RunData {
        run: Run {
            assumed: true,
            registered: true,
            ..call.workspace.new_run(Timestamp::now(), label)
        },
        manifest: call.manifest(&checkout, None),
        results: vec![result],
        ..RunData::default()
    };
    let mut store = call.workspace.history_for_writing()?;
    call.record(&mut store, &checkout, data)?;

    let record = store.failure_of(test, label)?.ok_or_else(|| not_found(test.as_str()))?;
    let unknown_test = unknown_test(&*call.workspace.evidence_in(&store)?, &checkout, &record);
    let message = match (&unknown_test, record.count) {
        (Some(UnknownTest { nearest }), _) => {
            let offer = nearest.first().map(|it| format!(" The nearest is {it}."));
            format!(
                "Recorded, but {test} fits no known test, so it does not count in `check`.{}",
                offer.unwrap_or_default()
            )
        }
        (None, 1) => format!("Recorded the failure of {test}."),
        (None, count) => {
            format!("{test} has now failed {count} times; its record and notes are kept.")
        }
    };
    let next_step = match next_principle(&record, &store.notes(&record.id)?) {
        _ if unknown_test.is_some() => {
            "If the name or file_path is wrong, register it again and close this record with `knockon failures resolve`. \
             If the test is new, run it with `knockon run`."
                .to_owned()
        }
        Some(next) => format!(
            "Step {}, {}: {} get_failure_info gives the evidence, and debug_with_principle saves your analysis.",
            next.number, next.name, next.guidance
        ),
        None => {
            "All nine steps have notes, and the test still fails. Read them with get_failure_info."
                .to_owned()
        }
    };
    Ok(Registration {
        failure_id: record.id,
        session_id: record.trail.session,
        test_name: record.test,
        unknown_test,
        message,
        next_step,
    })
}

fn typed(input: &RegisterInput) -> Result<Registered<'_>> {
    let invalid = |message: String, help| Err(Error::new("INVALID_ARGUMENTS", message, help));
    for (field, text) in [("test_name", &input.test_name), ("file_path", &input.file_path)] {
        if text.trim().is_empty() || text.len() > MAX_NAME_BYTES {
            let message = format!("{field} is empty or longer than {MAX_NAME_BYTES} bytes");
            return invalid(message, "give it as pytest prints it");
        }
    }
    if !(1..=MAX_LINE).contains(&input.line_number) {
        return invalid(
            format!("line_number must be from 1 to {MAX_LINE}"),
            "give the line that failed",
        );
    }
    let locals = || input.locals.iter().flatten();
    let mut secrets = Vec::new();
    locals().for_each(|(name, value)| find_secrets(value, is_secret_name(name), &mut secrets));
    if secrets.len() > MAX_SECRETS {
        return invalid(format!("locals holds more than {MAX_SECRETS} secrets"), "leave them out");
    }
    let shown = |value: &Value| value.as_str().map_or_else(|| value.to_string(), str::to_owned);
    Ok(Registered {
        test_name: &input.test_name,
        file_path: input.file_path.trim(),
        line: input.line_number,
        message: &input.error_message,
        traceback: &input.traceback,
        locals: locals().map(|(name, value)| (name.clone(), shown(value))).collect(),
        secrets,
    })
}

fn find_secrets(value: &Value, is_secret: bool, found: &mut Vec<String>) {
    match value {
        Value::Object(fields) => {
            for (name, inner) in fields {
                find_secrets(inner, is_secret || is_secret_name(name), found);
            }
        }
        Value::Array(items) => items.iter().for_each(|item| find_secrets(item, is_secret, found)),
        // Inside another local it is written as JSON, with escapes.
        Value::String(text) if is_secret => found.extend([text.clone(), value.to_string()]),
        Value::Number(number) if is_secret => found.push(number.to_string()),
        _ => {}
    }
}
