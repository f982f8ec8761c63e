//! The phrases that the scanner recognises by looking ahead.

use super::cursor::Cursor;

/// Whether a line starts as no line between brackets can.
pub(super) fn starts_statement(mut line: Cursor<'_>) -> bool {
    match line.peek() {
        b'i' => line.eat_keyword("import"),
        b'c' => line.eat_keyword("class"),
        b'd' => line.eat_keyword("def"),
        b'a' => line.eat_keyword("async") && line.eat_keyword("def"),
        // `yield from` may be split over two lines.
        b'f' if line.eat_keyword("from") => {
            line.dotted_name(&mut String::new());
            line.eat_keyword("import")
        }
        _ => false,
    }
}

/// Whether the condition of an `if` is `TYPE_CHECKING` alone, from whichever module.
pub(super) fn is_type_checking(mut condition: Cursor<'_>) -> bool {
    let mut name = condition.word();
    while condition.eat(b'.') {
        name = condition.word();
    }
    condition.skip_spaces();
    name == "TYPE_CHECKING" && condition.peek() == b':'
}

/// Passes what follows `from x import`, and appends each name and a space to `names`.
pub(super) fn imported_names(cursor: &mut Cursor<'_>, names: &mut String) {
    let bracketed = cursor.eat(b'(');
    let skip = |cursor: &mut Cursor<'_>| {
        cursor.skip_spaces();
        if bracketed {
            cursor.skip_trivia();
            // A doctest continues its lines with dots.
            while cursor.eat(b'.') {}
            cursor.skip_trivia();
        }
    };
    loop {
        let mut ahead = *cursor;
        skip(&mut ahead);
        // The bracket may never close, and then the next statement is not part of the list.
        if starts_statement(ahead) {
            return;
        }
        let name = ahead.word();
        if !name.is_empty() {
            names.push_str(name);
            names.push(' ');
            *cursor = ahead;
            skip(&mut ahead);
        }
        if ahead.eat_keyword("as") {
            skip(&mut ahead);
            if starts_statement(ahead) {
                return;
            }
            ahead.word();
            *cursor = ahead;
            skip(&mut ahead);
        }
        let more = ahead.eat(b',');
        if more || (bracketed && ahead.eat(b')')) {
            *cursor = ahead;
        }
        if !more {
            return;
        }
    }
}

/// The start of the argument that comes next, whether or not it is given as `keyword=`.
pub(super) fn argument<'a>(mut cursor: Cursor<'a>, keyword: &str) -> Cursor<'a> {
    cursor.skip_trivia();
    let mut value = cursor;
    if value.eat_keyword(keyword) && value.eat(b'=') {
        value.skip_trivia();
        return value;
    }
    cursor
}
