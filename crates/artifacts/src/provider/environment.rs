//! Reads the provider from the environment.

use std::ops::RangeInclusive;
use std::time::Duration;

use url::Url;

use super::{Provider, ProviderError, Service, gemini, openai};

type Variables<'a> = &'a dyn Fn(&str) -> Option<String>;

impl Provider {
    /// All that [`Self::from_environment`] reads.
    pub const VARIABLES: [&str; 10] = [
        "GEMINI_API_KEY",
        "GOOGLE_API_KEY",
        "GOOGLE_GEMINI_BASE_URL",
        "GOOGLE_GENAI_API_VERSION",
        "KNOCKON_MODEL",
        "KNOCKON_MODEL_RETRIES",
        "KNOCKON_MODEL_TIMEOUT",
        "KNOCKON_PROVIDER",
        "OPENAI_API_KEY",
        "OPENAI_BASE_URL",
    ];

    /// The provider named by `choice`, or else by `KNOCKON_PROVIDER`, or else Gemini.
    ///
    /// A missing Gemini key is no error until [`ready`](Self::ready) or a request, so that a dry
    /// run needs none.
    pub fn from_environment(choice: Option<&str>) -> Result<Self, ProviderError> {
        Self::from_variables(choice, &|name| {
            std::env::var_os(name).map(|value| value.to_string_lossy().into_owned())
        })
    }

    pub(super) fn from_variables(
        choice: Option<&str>,
        raw: Variables,
    ) -> Result<Self, ProviderError> {
        let get: Variables = &|name| {
            raw(name).map(|value| value.trim().to_owned()).filter(|value| !value.is_empty())
        };
        let service = service(choice.map(str::to_owned).or_else(|| get("KNOCKON_PROVIDER")))?;
        let (key, url) = match service {
            Service::Gemini => {
                let version = match get("GOOGLE_GENAI_API_VERSION") {
                    // As Google's SDK reads it.
                    Some(version) if version == "beta" => "v1beta".into(),
                    version => version.unwrap_or_else(|| "v1".into()),
                };
                let base = base(get, service.base_variable(), gemini::BASE)?;
                let key = key(get, &["GOOGLE_API_KEY", "GEMINI_API_KEY"])?;
                (key, below(base, [&version, "interactions"]))
            }
            Service::OpenAi => {
                let key = key(get, &["OPENAI_API_KEY"])?;
                if key.is_none() && get(service.base_variable()).is_none() {
                    return Err(ProviderError::new(
                        "NO_API_KEY",
                        "the openai provider has neither an address nor a key",
                        "set OPENAI_BASE_URL to your server, such as http://127.0.0.1:8080/v1, or \
                         OPENAI_API_KEY for OpenAI's own; an agent needs neither to write with \
                         save_artifact",
                    ));
                }
                let base = base(get, service.base_variable(), openai::BASE)?;
                (key, below(base, ["chat", "completions"]))
            }
        };
        let seconds = number(get, "KNOCKON_MODEL_TIMEOUT", 1..=86_400)?.unwrap_or(600);
        Ok(Self {
            service,
            url,
            key,
            model: get("KNOCKON_MODEL"),
            time_limit: Duration::from_secs(seconds.into()),
            retries: number(get, "KNOCKON_MODEL_RETRIES", 0..=10)?.unwrap_or(4) as usize,
        })
    }
}

impl Service {
    pub(super) fn base_variable(self) -> &'static str {
        match self {
            Self::Gemini => "GOOGLE_GEMINI_BASE_URL",
            Self::OpenAi => "OPENAI_BASE_URL",
        }
    }
}

fn service(name: Option<String>) -> Result<Service, ProviderError> {
    match name.map(|name| name.trim().to_lowercase()).as_deref() {
        None | Some("gemini") => Ok(Service::Gemini),
        Some("openai") => Ok(Service::OpenAi),
        Some(other) => Err(ProviderError::bad_setting(
            format!("there is no provider named {other:?}"),
            "set KNOCKON_PROVIDER or --provider to gemini, or to openai for any \
             OpenAI-compatible server",
        )),
    }
}

fn key(get: Variables, names: &[&str]) -> Result<Option<String>, ProviderError> {
    // Some MCP clients pass `${GEMINI_API_KEY}` on as it is written.
    let given = |name| get(name).filter(|key| !key.starts_with("${"));
    match names.iter().find_map(|name| Some((name, given(name)?))) {
        Some((name, key)) if !key.bytes().all(|byte| byte.is_ascii_graphic()) => {
            Err(ProviderError::bad_setting(
                format!("{name} holds a space, a line break or a character that no key has"),
                "set it to the key alone",
            ))
        }
        found => Ok(found.map(|(_, key)| key)),
    }
}

// The value is never quoted back, as it may hold a password.
fn base(get: Variables, name: &str, default: &str) -> Result<Url, ProviderError> {
    let url = Url::parse(get(name).as_deref().unwrap_or(default)).ok();
    url.filter(|url| matches!(url.scheme(), "http" | "https")).ok_or_else(|| {
        let help = format!("write it in the form of {default}");
        ProviderError::bad_setting(format!("{name} is not an http or https URL"), help)
    })
}

fn below(mut base: Url, segments: [&str; 2]) -> Url {
    if let Ok(mut path) = base.path_segments_mut() {
        path.pop_if_empty().extend(segments);
    }
    base
}

fn number(
    get: Variables,
    name: &str,
    range: RangeInclusive<u32>,
) -> Result<Option<u32>, ProviderError> {
    let parse = |text: String| {
        text.parse().ok().filter(|number| range.contains(number)).ok_or_else(|| {
            let help =
                format!("set it to a whole number from {} to {}", range.start(), range.end());
            ProviderError::bad_setting(format!("{name} cannot be {text:?}"), help)
        })
    };
    get(name).map(parse).transpose()
}
