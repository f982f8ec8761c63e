use std::borrow::Cow;

use knockon_model::{is_secret_name, redact};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

#[test]
fn values_of_secret_names_are_masked() {
    for form in [
        "DB_PASSWORD=§ next",
        "password = §",
        "E   api_key: §\r\nnext",
        "{'token': '§', 'user': 'a'}",
        r#"{\"clientSecret\":\"§\",\"a\":1}"#,
        r#"os.environ["STRIPE_KEY"] = b"§""#,
        r#"password: str = "§""#,
        "login(password='§')",
        "run --api-key § --verbose",
        "['--token', '§']",
        "/login?user=a&access_token=§&next=1",
        "curl -H 'Authorization: §' url",
        "postgres://app:§@db:5432/shop",
    ] {
        assert_eq!(redact(&form.replace('§', "hunter2")), form.replace('§', "[redacted]"));
    }
    assert_eq!(redact("Authorization: Basic dTpw\nHost: a"), "Authorization: [redacted]\nHost: a");
    assert_eq!(redact(r#"secret="a \" b" c"#), r#"secret="[redacted]" c"#);
}

#[test]
fn tokens_are_masked_wherever_they_stand() {
    for prefix in ["ghp_", "sk-ant-", "AKIA", "AIza", "xoxb-", "eyJa.eyJb."] {
        let token = format!("{prefix}{}", "A1".repeat(18));
        let text = format!(r"assert '{token}' == 'a\n{token}.'");
        assert_eq!(redact(&text), r"assert '[redacted]' == 'a\n[redacted].'");
    }
}

#[test]
fn private_keys_are_masked_whole_or_cut_off() {
    let [begin, end] = ["BEGIN", "END"].map(|edge| format!("-----{edge} RSA PRIVATE KEY-----"));
    assert_eq!(redact(&format!("a {begin}\nE  MII+/\n{end} b")), "a [redacted] b");
    assert_eq!(redact(&format!(r"'{begin}\nMII...+/' b")), "'[redacted]' b");
}

#[test]
fn assertions_and_source_lines_stay_readable() {
    for text in [
        "assert token == 'abc'",
        "KeyError: 'password'",
        "SyntaxError: Unexpected token: '}'",
        "token = get_token(user)",
        "token = request.headers",
        "login(password=password, token=self.token, secret=None)",
        "def login(password: str, token: Optional[str] = None):",
        "max_tokens=100 token_type: bearer key=name bypass=1 PWD=/app",
        "tests/test_token.py::test_password FAILED",
        "PASSWORD=${PASSWORD} npm_config_registry_of_the_local_mirror",
        "ssh://git@host/a http://host:80/@scope/a",
    ] {
        assert!(matches!(redact(text), Cow::Borrowed(_)), "{}", redact(text));
    }
}

#[test]
fn names_are_secret_by_their_end() {
    for name in ["PGPASSWORD", "apiKey", "X-Api-Key", "DB_PASS", "OPENAI_KEY", "--token", "secret2"]
    {
        assert!(is_secret_name(name), "{name}");
    }
    for name in ["", "PATH", "key", "sort_key", "tokenizer", "author", "password_length"] {
        assert!(!is_secret_name(name), "{name}");
    }
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..ProptestConfig::with_cases(2000) })]

    #[test]
    fn a_secret_is_masked_after_any_text(
        text in r#"(token|--|Cookie|Bearer|://|eyJ|SG\.|[=:'"\\ @,éb\n]){0,12}"#,
    ) {
        let text = format!("{text}\n\npassword=hunter2");
        prop_assert!(!redact(&text).contains("hunter2"));
    }
}
