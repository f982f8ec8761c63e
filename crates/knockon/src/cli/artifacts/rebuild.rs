//! `knockon artifacts rebuild`

use knockon_engine::Result;
use knockon_engine::ops::artifacts;
use knockon_model::text::count;

use super::{Context, rows};
use crate::terminal::{DIM, PLAIN};

pub fn run(context: &Context) -> Result<()> {
    let answer = context.ask(artifacts::rebuild, ())?;
    context.ui.show(&answer, |out| {
        let list = &answer.list;
        rows::states(out, context.ui, &list.artifacts);
        rows::warnings(out, &list.warnings);
        out.line(
            PLAIN,
            format_args!(
                "Rebuilt the index; the tree has {}",
                count(list.artifacts.len(), "artifact")
            ),
        );
        if let Some(backup) = &answer.backup_path {
            out.line(DIM, format_args!("  the old index is kept in {backup}"));
        }
    })
}
