//! A JUnit report as it is written, before its tests are named.

use knockon_model::Outcome;

#[derive(Default)]
pub struct Document {
    /// The root element's name attribute, by which some runners sign a report.
    pub title: String,
    pub started: Option<jiff::Timestamp>,
    pub suites: Vec<Suite>,
    /// One entry for each run of cases that agree in all of its fields.
    pub classes: Vec<Class>,
    pub cases: Vec<Case>,
}

pub struct Suite {
    pub name: String,
    pub file: String,
    pub parent: Option<usize>,
}

/// What neighbouring cases share. The costly part of naming is done once for each.
pub struct Class {
    pub name: String,
    pub file: String,
    pub suite: Option<usize>,
}

pub struct Case {
    pub class: usize,
    pub name: String,
    pub seconds: Option<f64>,
    pub outcome: Outcome,
    /// The first failure; or, if the case passed on a retry, the first failed attempt.
    pub fault: Option<Box<Fault>>,
}

#[derive(Default)]
pub struct Fault {
    pub kind: String,
    pub message: String,
    pub text: String,
    /// The accounts of the case's further failures.
    pub later: String,
}

impl Document {
    /// The suites around a class, innermost first.
    pub fn suites_of(&self, class: &Class) -> impl Iterator<Item = &Suite> {
        let suite = |index: Option<usize>| index.map(|index| &self.suites[index]);
        std::iter::successors(suite(class.suite), move |inner| suite(inner.parent))
    }
}
