use std::borrow::Cow;

use knockon_secrets::{is_secret_name, redact, redact_prose, redact_source};
use proptest::prelude::*;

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

/// In each row, what stands between `«` and `»` is masked, and nothing else.
fn check(rows: &[&str], mask: impl Fn(&str) -> String) {
    for row in rows {
        let parts = row.split(['«', '»']).enumerate();
        let masked: String = parts.map(|(at, it)| [it, "[redacted]"][at % 2]).collect();
        assert_eq!(mask(&row.replace(['«', '»'], "")), masked);
    }
}

#[test]
fn output_holds_values_even_where_they_look_like_names() {
    let rows = [
        "password = «swordfish»",
        "api_token = «swordfish»",
        "TOKEN = «swordfish»",
        "token=«swordfish» token: «swordfish»",
        "token = «hunter2»",
        "token = «qXzRtYbNmKwPlsA»",
        "token      = '«word»'",
        "token = prev",
        "token      = '('",
        "Authorization: «Custom word and more»",
        ">   PASSWORD: Final[str] = '«word»'",
        "password: «hunter2» and x = 'a'",
    ];
    check(&rows, |text| redact(text).into_owned());
}

#[test]
fn a_note_keeps_the_code_that_it_quotes() {
    let rows = [
        "I changed token = prev to token = cur",
        "`token = nextChar` and `api_key = fallback`, then token = \"(\".",
        "It calls login(password=candidate) after `secret = candidate`.",
        "the file has password = «swordfish» in it",
        "token=prev_tok to token=cur, lex(token=tok, secret=shared) and next_token = t2",
        "`password = pw`, `self.password = typed`, `password=` and `password = «hunter2»` too",
        "Authorization: header is missing because of this. Fix in auth.py\ncookie: it is stale",
        "Authorization: «Basic dTpw» was sent with Cookie: «a=b; c=d» and failed",
        "Explain why password: hidden is shown, and api_key=default_key or secret = compute",
        "`DB_PASSWORD=«swordfish»`, `/in?password=«swordfish»` (with password=«swordfish»)",
        "the password: «hunter2» is refused, as is password: «swordfish»",
        "it reads\n  api_key = «swordfish»",
        "so token = «a8f3k2m9x» and password = '«candidate»' and password=«candidate!1»",
    ];
    let sources = [("a.py", "candidate = 'swordfish'  # swordfish".to_owned())];
    check(&rows, |text| redact_prose(text, &sources).into_owned());
}

#[test]
fn in_source_only_literals_are_masked() {
    let python = [
        "password = candidate\nlogin(password=typed, secret=-1)",
        "for b64data in x: secret = b64data",
        "if token: stack = {Token: foreground, 'password': typed}",
        r#"token = "("; token = 'NAME'; end_token = rf'[^\W\d]{name}'; {Token: '#d8dee9'}"#,
        r#"print("token: " + name, f"password={typed}", "secret=%s", "raw token=EOF")"#,
        r#"headers["Authorization"] = f"Bearer {token}""#,
        "\'\'\':param password: The user's own\'\'\'",
        "password = '«word»'; api_token = '«word»'; token = '«hunter2»'; db_pass = «123456»",
        "PASSWORD: Final[str] = '«word»'; password: str | None = '«word»'; db_pass: int = «123456»",
        "def f(password: str, name: str = 'word'): token = 'NUMBER_LITERAL'; token = ('A', 'b')",
        "SECRET_KEY = (\n    '«word»'\n)\nbasic_auth = ('«bob', 'word»')",
        "environ.get('API_KEY', '«word»'); getenv('API_KEY') or '«word»'; f('API_KEY', 'HOST')",
        "password = input('Password: ')\nclass Secret:\n    'Its docstring.'",
        "password = rb'«word»'; token = '«my-own-token»'",
        "admin = get('/in?user=admin&password=«admin»')  # password: «admin»",
        "INI = \'\'\'\npassword = «swordfish»\n\'\'\'\npassword = typed",
    ];
    let script = [
        "x = /[`']/; password = typed; y = `\nPASSWORD=«word»\n`",
        "<p>password: «hunter2»",
        "const password =\n  '«word»'; f({ apiKey:\n  '«word»', credentials: 'include' })",
        "process.env.API_KEY ?? '«word»'",
    ];
    let rust = [
        "fn f<'a>(password: Typed<'a>) { g('\"', \"\npassword=«word»\"); secret = typed }",
        r##"let password = r#"«word»"#; let secret = typed;"##,
        r#"const API_KEY: &'static str = "«word»"; let password = String::from("«word»");"#,
    ];
    let go = [
        "password := typed / 2 /* secret=«word» */; x := `\\`; secret = typed",
        r#"var password string = "«word»""#,
    ];
    let yaml = ["password: «typed»"];
    for (path, rows) in [
        ("a.py", &python[..]),
        ("a.tsx", &script),
        ("a.rs", &rust),
        ("a.go", &go),
        ("a.yml", &yaml),
    ] {
        check(rows, |text| redact_source(path, text).into_owned());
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
    #![proptest_config(ProptestConfig { ..ProptestConfig::with_cases(2000) })]

    #[test]
    fn a_secret_is_masked_after_any_text(
        text in r#"(token|--|Cookie|Bearer|://|eyJ|SG\.|[=:'"\\ @,éb\n]){0,12}"#,
    ) {
        let text = format!("{text}\n\npassword=hunter2");
        prop_assert!(!redact(&text).contains("hunter2"));
    }

    #[test]
    fn source_keeps_its_lines_and_loses_its_secret_after_any_text(
        text in r#"(token|password|r#|/\*|"""|[=:'"`/#\\ ,é\n]){0,12}"#,
        path in "a\\.(py|js|rs|go)",
    ) {
        let text = format!("{text}\n\nx; password=hunter2");
        let clean = redact_source(&path, &text);
        prop_assert!(!clean.contains("hunter2"));
        prop_assert_eq!(clean.matches('\n').count(), text.matches('\n').count());
    }
}
