//! A short guide to pytest, by topic.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::{Answer, Call, Error, Result};

/// Each topic is a `## name` heading, a line of the words that find it, and its text.
const GUIDE: &str = include_str!("guide.md");

#[derive(Debug, Default, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct GuideInput {
    /// Such as fixtures, parametrize, imports or flaky; empty lists them
    #[serde(default)]
    pub topic: String,
}

#[derive(Debug, Serialize, JsonSchema)]
pub struct Guide {
    pub topic: &'static str,
    /// Markdown.
    pub guide: String,
    /// Every topic.
    pub topics: Vec<&'static str>,
}

impl Answer for Guide {}

struct Topic {
    name: &'static str,
    words: &'static str,
    text: &'static str,
}

pub fn guide(_: Call<'_>, input: GuideInput) -> Result<Guide> {
    let names: Vec<_> = topics().map(|topic| topic.name).collect();
    let choice = format!("ask for one of: {}", names.join(", "));
    if input.topic.trim().is_empty() {
        return Ok(Guide { topic: "topics", guide: choice, topics: names });
    }
    let topic = find(&input.topic).ok_or_else(|| {
        let message = format!("the guide has nothing on \"{:.80}\"", input.topic.trim());
        Error::new("TOPIC_NOT_FOUND", message, choice)
    })?;
    Ok(Guide { topic: topic.name, guide: topic.text.replace('\r', ""), topics: names })
}

/// The topic that most words of `question` point to. Its own name counts double.
fn find(question: &str) -> Option<Topic> {
    let question = question.to_lowercase();
    let asked: Vec<_> = question.split(|c: char| !c.is_alphanumeric() && c != '_').collect();
    let is_asked =
        |word: &str| asked.iter().any(|it| it.trim_end_matches('s') == word.trim_end_matches('s'));
    let score = |topic: &Topic| {
        2 * usize::from(is_asked(topic.name))
            + topic.words.split_whitespace().filter(|word| is_asked(word)).count()
    };
    topics().filter(|topic| score(topic) > 0).min_by_key(|topic| std::cmp::Reverse(score(topic)))
}

fn topics() -> impl Iterator<Item = Topic> {
    GUIDE.split("\n## ").skip(1).filter_map(|section| {
        let (name, rest) = section.split_once('\n')?;
        let (words, text) = rest.trim_start().split_once('\n')?;
        Some(Topic { name: name.trim(), words: words.strip_prefix("Words:")?, text: text.trim() })
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_topic_is_short_and_found_by_its_name() {
        assert_eq!(topics().count(), GUIDE.matches("\n## ").count());
        for topic in topics() {
            assert_eq!(find(topic.name).unwrap().name, topic.name);
            assert!((200..2000).contains(&topic.text.len()), "{}", topic.name);
        }
    }

    #[test]
    fn a_question_finds_its_topic() {
        let name = |question| find(question).map(|topic| topic.name);
        assert_eq!(name("Fixture 'db' not found"), Some("fixtures"));
        assert_eq!(name("how do I use monkeypatch?"), Some("mocking"));
        assert_eq!(name("ModuleNotFoundError"), Some("imports"));
        assert_eq!(name("knitting"), None);
    }
}
