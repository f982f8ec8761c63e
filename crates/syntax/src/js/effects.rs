//! Whether evaluating an expression can do anything but compute a value.

use knockon_model::Effect;
use oxc_ast::AstKind;
use oxc_ast::ast::{ArrowFunctionExpression, Expression, Function, PropertyDefinition};
use oxc_ast_visit::Visit;
use oxc_syntax::operator::UnaryOperator;
use oxc_syntax::scope::ScopeFlags;

/// Built-in functions and classes that only compute a value. `Name.*` stands for all its methods.
const PURE: &str = "Array Array.from Array.isArray Array.of ArrayBuffer BigInt Boolean Buffer.from \
    Date Date.now Error Headers JSON.* Map Math.* Number Number.* Object.create Object.entries \
    Object.freeze Object.fromEntries Object.keys Object.values Promise.resolve RegExp Set String \
    String.* Symbol Symbol.for TextDecoder TextEncoder TypeError Uint8Array Uint32Array URL WeakMap \
    WeakSet parseFloat parseInt";

pub(super) fn of(expression: &Expression<'_>) -> Effect {
    let mut calls = Calls { may_act: false };
    calls.visit_expression(expression);
    if calls.may_act { Effect::Possible } else { Effect::None }
}

/// Whether it is a built-in that only computes a value, or a method of a literal.
pub(super) fn is_pure(function: &Expression<'_>) -> bool {
    let is_listed = |name: &str| PURE.split_whitespace().any(|it| it == name);
    match function.get_inner_expression() {
        Expression::Identifier(it) => is_listed(&it.name),
        Expression::StaticMemberExpression(it) => match it.object.get_inner_expression() {
            Expression::Identifier(owner) => [it.property.name.as_str(), "*"]
                .iter()
                .any(|name| is_listed(&format!("{}.{name}", owner.name))),
            Expression::StringLiteral(_) | Expression::TemplateLiteral(_) => true,
            Expression::ArrayExpression(_) => ["join", "concat"].contains(&&*it.property.name),
            _ => false,
        },
        _ => false,
    }
}

struct Calls {
    may_act: bool,
}

impl<'a> Visit<'a> for Calls {
    fn enter_node(&mut self, node: AstKind<'a>) {
        self.may_act |= match node {
            // One that is handed a function may call it, and one that is handed a name may freeze it.
            AstKind::CallExpression(it) => {
                let mut arguments = it.arguments.iter().filter_map(|it| it.as_expression());
                let freezes = it.callee.is_specific_member_access("Object", "freeze");
                let is_named = |it: &Expression| super::state::root(it).is_identifier_reference();
                !is_pure(&it.callee)
                    || arguments.any(|it| it.is_function() || (freezes && is_named(it)))
            }
            AstKind::NewExpression(it) => !is_pure(&it.callee),
            AstKind::UnaryExpression(it) => it.operator == UnaryOperator::Delete,
            AstKind::AssignmentExpression(_)
            | AstKind::AwaitExpression(_)
            | AstKind::Decorator(_)
            | AstKind::ImportExpression(_)
            | AstKind::JSXElement(_)
            | AstKind::JSXFragment(_)
            | AstKind::StaticBlock(_)
            | AstKind::TaggedTemplateExpression(_)
            | AstKind::UpdateExpression(_) => true,
            _ => false,
        };
    }

    fn visit_function(&mut self, _: &Function<'a>, _: ScopeFlags) {}

    fn visit_arrow_function_expression(&mut self, _: &ArrowFunctionExpression<'a>) {}

    fn visit_property_definition(&mut self, it: &PropertyDefinition<'a>) {
        self.may_act |= it.computed || !it.decorators.is_empty();
        it.value.iter().filter(|_| it.r#static).for_each(|it| self.visit_expression(it));
    }
}
