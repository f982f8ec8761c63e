//! The nine rules of David Agans' book *Debugging*. The names are his; the guidance is knockon's.

use Exhibit::{Changes, Locals, Notes, Reproduce, Source, Suspects};

#[derive(Debug, PartialEq, Eq)]
pub struct Principle {
    /// From 1 to 9.
    pub number: u8,
    pub name: &'static str,
    /// What to do at this step, and what to write down.
    pub guidance: &'static str,
    pub calls_for: &'static [Exhibit],
}

/// A kind of evidence that a step can be handed.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Exhibit {
    Reproduce,
    Source,
    Locals,
    Changes,
    Suspects,
    Notes,
}

pub fn by_number(number: u8) -> Option<&'static Principle> {
    ALL.iter().find(|principle| principle.number == number)
}

#[rustfmt::skip]
pub static ALL: [Principle; 9] = [
    rule(1, "Understand the system", &[Source, Notes],
        "Read the test and the code that it reaches before you edit either. Write down what the test expects, and how the code is meant to deliver it."),
    rule(2, "Make it fail", &[Reproduce],
        "Run the test alone, more than once. If it fails only sometimes or only beside others, vary the order, seed and clock until it fails at will. Write down the command and how often it failed."),
    rule(3, "Quit thinking and look", &[Source, Locals],
        "Get the real values at the failing line, from the locals, a print or a debugger. Write down what you saw, apart from what you suppose."),
    rule(4, "Divide and conquer", &[Changes, Suspects],
        "Test a point halfway between where the data is right and where it is wrong, or halve the changes since the last pass. Repeat, and write down the smallest part that still holds the fault."),
    rule(5, "Change one thing at a time", &[Suspects, Reproduce],
        "Make one edit and run the test. If it did not help, undo it before the next. Write down each edit with its result."),
    rule(6, "Keep an audit trail", &[Notes],
        "Read the notes so far. Add what you tried, in order, with what came of it and what it rules out, so that someone else could carry on from here."),
    rule(7, "Check the plug", &[Changes, Reproduce],
        "Test what you have taken for granted: that the edited file is the one that runs, and that versions, settings, fixtures and caches are what you think. Write down what you checked."),
    rule(8, "Get a fresh view", &[Notes, Source],
        "Give the symptoms, without your theory, to another person or agent, or read the documentation of the library concerned. Write down any other explanation that fits the facts."),
    rule(9, "If you didn't fix it, it ain't fixed", &[Reproduce, Changes],
        "Undo the fix and see the test fail, then restore it and record a passing run. Run the other tests that the fix affects. Write down the cause, and why the fix removes it."),
];

const fn rule(
    number: u8,
    name: &'static str,
    calls_for: &'static [Exhibit],
    guidance: &'static str,
) -> Principle {
    Principle { number, name, guidance, calls_for }
}
