//! The JVM's stack traces.

use super::{Call, Origin, Thrown, Trace, above, stacks_of};

pub(super) fn parse(text: &str) -> Trace<'_> {
    let stacks = stacks_of(text, call);
    if stacks.is_empty() {
        return Trace::default();
    }
    let is_frame = |line: &str| line.starts_with("at ") && line.ends_with(')');
    Trace { thrown: Some(Thrown::read(above(text, is_frame))), stacks }
}

/// `at loader/module/package.Class.method(File.java:3)`. The package gives the file's folder.
fn call(line: &str) -> Option<Call<'_>> {
    let (called, place) = line.strip_prefix("at ")?.strip_suffix(')')?.rsplit_once('(')?;
    let (file, number) = place.split_once(':')?;
    let function = called.rsplit('/').next().filter(|name| !name.ends_with(' '))?;
    let mut call = Call::new(file, number, Some(function), false)?;
    call.origin = Origin::Package(match function.rsplitn(3, '.').nth(2) {
        Some(package) => format!("{}/{file}", package.replace('.', "/")),
        None => file.to_owned(),
    });
    Some(call)
}
