//! Runs the parser, on source that its recursion can bear.

use std::cell::RefCell;

use oxc_allocator::Allocator;
use oxc_ast::ast::Program;
use oxc_parser::{ParseOptions, Parser};

use super::blocks::Block;
use super::tokens::{Token, Tokens};

/// The stack that a thread needs to call [`parse`].
pub const STACK: usize = 256 << 20;
/// The most stack that parsing or visiting takes for a bracket, and for any other byte, in an
/// unoptimised build.
const PER_BRACKET: usize = 8 << 10;
const PER_BYTE: usize = 1 << 10;
const BUDGET: usize = STACK / 4 * 3;

thread_local! {
    static ARENA: RefCell<Allocator> = RefCell::default();
}

/// Hands the block's syntax tree to `read`. `None` if it has a syntax error or nests too deeply.
pub fn parse<T>(block: &Block<'_>, read: impl FnOnce(&Program<'_>) -> T) -> Option<T> {
    if !fits_by_size(block.code) && !fits_by_nesting(block.code) {
        return None;
    }
    ARENA.with_borrow_mut(|arena| {
        arena.reset();
        let options = ParseOptions {
            allow_return_outside_function: true,
            preserve_parens: false,
            enable_ident_hashes: false,
            ..ParseOptions::default()
        };
        let parsed = Parser::new(arena, block.code, block.syntax).with_options(options).parse();
        // Even an error that the parser recovers from, such as an open comment, can hide code.
        (!parsed.panicked && parsed.diagnostics.is_empty()).then(|| read(&parsed.program))
    })
}

/// For work that calls [`parse`], which any thread may ask for.
pub(super) fn on_a_deep_stack<T: Send>(work: impl FnOnce() -> Option<T> + Send) -> Option<T> {
    std::thread::scope(|scope| {
        let thread = std::thread::Builder::new().stack_size(STACK);
        thread.spawn_scoped(scope, work).ok()?.join().ok()?
    })
}

/// Whether the stack would do even if nothing ever closed, which spares most files the lexer.
fn fits_by_size(code: &str) -> bool {
    let count = |&bracket: &u8| memchr::memchr_iter(bracket, code.as_bytes()).count();
    let brackets = || b"([{<".iter().map(count).sum::<usize>();
    code.len() <= BUDGET / (PER_BYTE + PER_BRACKET)
        || code.len() <= BUDGET / PER_BYTE
            && brackets() <= (BUDGET - code.len() * PER_BYTE) / PER_BRACKET
}

/// Counts as a level every token since the start of each statement or list item that is open,
/// because operators nest as brackets do.
fn fits_by_nesting(code: &str) -> bool {
    #[derive(Clone, Copy, Default)]
    struct Depth {
        /// Where a `;` returns to. `else` raises it, as a chain of them outlives its statements.
        statement: usize,
        /// Where a `,` returns to. `<` raises it, as type arguments hold commas.
        item: usize,
        now: usize,
    }
    let (mut depth, mut outer) = (Depth::default(), Vec::new());
    Tokens::new(code).all(|(_, token)| {
        match token {
            Token::Comment(_) => {}
            Token::Mark(b'(' | b'[' | b'{') | Token::TemplateHead(_) => {
                outer.push(Depth { now: depth.now + 1, ..depth });
                let now = depth.now + 1;
                depth = Depth { statement: now, item: now, now };
            }
            Token::Mark(b')' | b']' | b'}') => depth = outer.pop().unwrap_or(depth),
            Token::Mark(b',') => depth.now = depth.item,
            // These start a statement in code that is written without semicolons.
            Token::Mark(b';') | Token::Word("const" | "export") => {
                (depth.item, depth.now) = (depth.statement, depth.statement);
            }
            Token::Mark(b'<') => (depth.item, depth.now) = (depth.now + 1, depth.now + 1),
            Token::Word("else") => {
                depth = Depth { statement: depth.statement + 1, now: depth.now + 1, ..depth };
            }
            _ => depth.now += 1,
        }
        depth.now <= BUDGET / PER_BRACKET
    })
}
