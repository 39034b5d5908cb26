//! The shaders' expansion operators, written by running the processor's on symbols.

use std::{
    array,
    cell::RefCell,
    ops::{Add, Mul, MulAssign, Neg, SubAssign},
};

use super::super::fmm::expansion::{
    Algebra, FULL, MULTIPOLES, contract, derivatives, multiply, powers, scale,
};

/// The statements of one function so far.
#[derive(Clone, Copy)]
struct Script<'a>(&'a RefCell<Vec<String>>);

/// The value of one of a script's statements.
#[derive(Clone, Copy)]
struct Symbol<'a>(Script<'a>, usize);

impl<'a> Script<'a> {
    fn bind(self, expression: impl Into<String>) -> Symbol<'a> {
        self.0.borrow_mut().push(expression.into());
        Symbol(self, self.0.borrow().len() - 1)
    }

    fn vector(self, name: &str) -> [Symbol<'a>; 3] {
        ["x", "y", "z"].map(|axis| self.bind(format!("{name}.{axis}")))
    }

    fn terms<const LEN: usize>(self, name: &str) -> [Symbol<'a>; LEN] {
        array::from_fn(|term| self.bind(format!("{name}[{term}]")))
    }
}

impl Add for Symbol<'_> {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        self.0.bind(format!("t{} + t{}", self.1, other.1))
    }
}

impl Mul for Symbol<'_> {
    type Output = Self;

    fn mul(self, other: Self) -> Self {
        self.0.bind(format!("t{} * t{}", self.1, other.1))
    }
}

impl Neg for Symbol<'_> {
    type Output = Self;

    fn neg(self) -> Self {
        self.0.bind(format!("-t{}", self.1))
    }
}

impl MulAssign for Symbol<'_> {
    fn mul_assign(&mut self, other: Self) {
        *self = *self * other;
    }
}

impl SubAssign for Symbol<'_> {
    fn sub_assign(&mut self, other: Self) {
        *self = *self + -other;
    }
}

struct Wgsl;

impl<'a> Algebra<Script<'a>> for Wgsl {
    type Term = Symbol<'a>;

    fn constant(script: Script<'a>, value: f64) -> Symbol<'a> {
        script.bind(format!("{value:e}f"))
    }

    fn maker(term: Symbol<'a>) -> Script<'a> {
        term.0
    }

    fn mul_add(a: Symbol<'a>, b: Symbol<'a>, c: Symbol<'a>) -> Symbol<'a> {
        a * b + c
    }
}

/// A function with this `signature`, which returns a `kind` made of what its `body` gives.
fn function(signature: &str, kind: &str, body: impl Fn(Script<'_>) -> Vec<Symbol<'_>>) -> String {
    let statements = RefCell::default();
    let results = Vec::from_iter(body(Script(&statements)).iter().map(|it| format!("t{}", it.1)));
    let statement = |(number, expression)| format!("let t{number} = {expression};\n");
    let statements = String::from_iter(statements.take().into_iter().enumerate().map(statement));
    format!("fn {signature} -> {kind} {{\n{statements}return {kind}({});\n}}\n", results.join(", "))
}

/// The operators for expansions of order `P`, which have `LEN` terms, scaled as the processor's are.
pub fn operators<const P: usize, const LEN: usize>() -> String {
    let with_body =
        function("with_body(sums: Terms, mass: f32, shift: vec3f)", "Terms", |script| {
            let (terms, mass) =
                (powers::<Wgsl, _, LEN>(script, script.vector("shift")), script.bind("mass"));
            terms
                .into_iter()
                .zip(script.terms::<LEN>("sums"))
                .map(|(term, sum)| term * mass + sum)
                .collect()
        });
    let signature = "with_child(sums: Terms, child: Terms, shrink: f32, shift: vec3f)";
    let with_child = function(signature, "Terms", |script| {
        let mut child = script.terms::<LEN>("child");
        scale::<Wgsl, Script<'_>, LEN>(&mut child, script.bind("shrink"));
        let shift = powers::<Wgsl, _, LEN>(script, script.vector("shift"));
        let terms = multiply::<Wgsl, _, P, LEN>(script, &child, &shift);
        terms.into_iter().zip(script.terms::<LEN>("sums")).map(|(term, sum)| term + sum).collect()
    });
    let signature =
        "with_source(locals: Terms, source: Terms, angle: f32, direction: vec3f, factors: vec3f)";
    let with_source = function(signature, "Terms", |script| {
        let (mut source, mut locals) = (script.terms("source"), script.terms("locals"));
        scale::<Wgsl, Script<'_>, LEN>(&mut source, script.bind("angle"));
        let function = derivatives::<Wgsl, _, LEN>(script, script.vector("direction"));
        let factors = script.vector("factors");
        contract::<Wgsl, Script<'_>, MULTIPOLES, P, LEN>(&source, &function, factors, &mut locals);
        locals.into()
    });
    let field_at =
        function("field_at(locals: Terms, shift: vec3f, radius: f32)", "vec4f", |script| {
            let [zero, one] = [0.0, 1.0].map(|value| Wgsl::constant(script, value));
            let (mut locals, mut sums) = (script.terms("locals"), [zero; LEN]);
            std::mem::swap(&mut locals[0], &mut sums[0]);
            let shift = powers::<Wgsl, _, LEN>(script, script.vector("shift"));
            let factors = [script.bind("radius"), one, one];
            contract::<Wgsl, Script<'_>, FULL, 1, LEN>(&shift, &locals, factors, &mut sums);
            vec![sums[1], sums[2], sums[3], sums[0]]
        });
    let power = ["x"; P].join(" * ");
    format!(
        "const LEN = {LEN}u;\nalias Terms = array<f32, LEN>;\n\
         fn to_the_order(x: f32) -> f32 {{ return {power}; }}\n\
         {with_body}{with_child}{with_source}{field_at}"
    )
}
