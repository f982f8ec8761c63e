//! Plays each file in `cases/` in memory, and compares the answers with those written in it.
//! `cases/README.md` describes the steps. With `UPDATE_CASES=1` the answers are written instead.

mod runs;
mod world;

use std::path::Path;
use std::{env, fs};

use world::World;

#[test]
fn every_case_gives_its_answers() {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/cases");
    let files = fs::read_dir(&folder).unwrap().map(|entry| entry.unwrap().path());
    let (mut played, mut wrong) = (0, Vec::new());
    for file in files.filter(|file| file.extension().is_some_and(|it| it == "txt")) {
        let expected = fs::read_to_string(&file).unwrap().replace("\r\n", "\n");
        let actual = play(&folder, &expected, &mut World::new());
        played += 1;
        if env::var_os("UPDATE_CASES").is_some() {
            fs::write(&file, actual).unwrap();
        } else if let Some((line, (a, b))) =
            (1..).zip(expected.split('\n').zip(actual.split('\n'))).find(|(_, (a, b))| a != b)
        {
            wrong.push(format!("{}:{line}\n  expected: {a}\n  got:      {b}", file.display()));
        }
    }
    assert!(played > 0 && wrong.is_empty(), "\n{}", wrong.join("\n"));
}

/// The case's text, with the answers that the steps really give.
fn play(folder: &Path, case: &str, world: &mut World) -> String {
    let case = format!("\n{case}");
    let mut steps = case.trim_end().split("\n--- ");
    let mut played = steps.next().unwrap().trim_start().to_owned();
    for step in steps {
        let (head, body) = step.split_once('\n').unwrap_or((step, ""));
        let (verb, argument) = head.split_once(' ').unwrap_or((head, ""));
        let answer = match verb {
            "check" => Some(world.check(argument)),
            "suspects" => Some(world.suspects()),
            "include" => {
                play(
                    folder,
                    &fs::read_to_string(folder.join("projects").join(argument)).unwrap(),
                    world,
                );
                None
            }
            _ => {
                world.step(verb, argument, body);
                None
            }
        };
        let gap = if step.ends_with('\n') { "\n" } else { "" };
        played += &answer.map_or(format!("\n--- {step}"), |it| format!("\n--- {head}\n{it}{gap}"));
    }
    played.trim_start().to_owned() + "\n"
}
