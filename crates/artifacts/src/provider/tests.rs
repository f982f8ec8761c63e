use std::time::Duration;

use knockon_model::{Explain, Progress};
use proptest::prelude::*;
use reqwest::StatusCode;
use serde_json::{Value, json};

use super::*;

const KEY: &str = "made-up-Zq7";

fn provider(variables: &[(&str, &str)]) -> Provider {
    let get = |name: &str| variables.iter().find(|it| it.0 == name).map(|it| it.1.to_owned());
    Provider::from_variables(None, &get).unwrap()
}

fn request() -> Request {
    Request {
        system: String::new(),
        input: String::new(),
        schema: json!({}),
        model: "m".into(),
        temperature: None,
        max_output_tokens: Some(9),
    }
}

#[test]
fn the_hosted_services_are_the_defaults() {
    assert_eq!(
        provider(&[]).address(),
        "https://generativelanguage.googleapis.com/v1/interactions"
    );
    let openai = provider(&[("KNOCKON_PROVIDER", "OpenAI"), ("OPENAI_API_KEY", KEY)]);
    assert_eq!(openai.address(), "https://api.openai.com/v1/chat/completions");
    assert_eq!(openai.body(&request())["max_completion_tokens"], 9);
}

#[test]
fn regional_hosts_are_openai_and_others_are_not() {
    for (host, field) in
        [("eu.api.openai.com", "max_completion_tokens"), ("myapi.openai.com.example", "max_tokens")]
    {
        let base = format!("https://{host}/v1");
        let variables =
            [("KNOCKON_PROVIDER", "openai"), ("OPENAI_API_KEY", KEY), ("OPENAI_BASE_URL", &base)];
        assert_eq!(provider(&variables).body(&request())[field], 9);
    }
}

#[test]
fn beta_is_short_for_v1beta() {
    let gemini = provider(&[("GOOGLE_GENAI_API_VERSION", "beta")]);
    assert!(gemini.address().ends_with("/v1beta/interactions"), "{}", gemini.address());
}

#[test]
fn a_cancelled_batch_sends_nothing() {
    let server = std::net::TcpListener::bind("127.0.0.1:0").unwrap();
    server.set_nonblocking(true).unwrap();
    let base = format!("http://{}", server.local_addr().unwrap());
    let provider = provider(&[("GOOGLE_GEMINI_BASE_URL", &base), ("GEMINI_API_KEY", KEY)]);
    let progress = Progress::default();
    progress.cancel();
    let results = provider.ask_all(&[request()], &progress);
    assert_eq!(results[0].as_ref().unwrap_err().code(), "CANCELLED");
    assert!(server.accept().is_err());
}

#[test]
fn delays_are_read_in_every_form() {
    let delay = |header, error: Value| {
        let body = json!({"error": error}).to_string();
        refusal::read(StatusCode::TOO_MANY_REQUESTS, header, body.as_bytes()).delay
    };
    let per_minute = json!({"details": [{"violations": [{"quotaId": "TokensPerMinute"}]}]});
    assert_eq!(delay(None, per_minute), Some(Duration::from_secs(60)));
    assert_eq!(delay(None, json!("Please retry in 250ms.")), Some(Duration::from_millis(250)));
    assert_eq!(delay(Some("2"), json!("Please retry in 7s")), Some(Duration::from_secs(7)));
    for nonsense in ["-1", "NaN", "1e99", "soon", "Sun, 06 Nov 1994 08:49:37 GMT"] {
        assert_eq!(delay(Some(nonsense), Value::Null), None, "{nonsense}");
    }
}

/// JSON made of the words that the readers look for, in any arrangement.
fn bodies() -> impl Strategy<Value = Value> {
    let words = || {
        "status|completed|failed|steps|type|model_output|content|text|errors?|message|code|\
         details|retryDelay|choices|refusal|usage|made-up-Zq7|retry in .{0,5}s"
    };
    let leaf = prop_oneof![words().prop_map(Value::from), any::<i64>().prop_map(Value::from)];
    leaf.prop_recursive(4, 32, 5, move |inner| {
        prop_oneof![
            prop::collection::vec(inner.clone(), 0..3).prop_map(Value::from),
            prop::collection::vec((words(), inner), 0..6).prop_map(Value::from_iter),
        ]
    })
}

proptest! {
    #![proptest_config(ProptestConfig {
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn any_body_is_read_and_no_error_shows_the_key(body in bodies(), status in 300..600_u16) {
        let provider = provider(&[("GEMINI_API_KEY", KEY)]);
        let status = StatusCode::from_u16(status).unwrap();
        let refused = refusal::read(status, None, body.to_string().as_bytes());
        let errors = [Some(refused), gemini::read(&body).err(), openai::read(&body).err()];
        for raw in errors.into_iter().flatten() {
            prop_assert!(!provider.error(raw).to_string().contains(KEY));
        }
    }

    #[test]
    fn a_quote_is_cut_only_after_the_key_is_hidden(before in "[a-z\n\x1b]{380,410}") {
        let quote = provider(&[("GEMINI_API_KEY", KEY)]).quote(&format!("{before}{KEY}"));
        prop_assert!(!quote.contains("made-") && !quote.contains(char::is_control));
    }
}
