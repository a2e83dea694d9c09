//! What each name refers to. This walks the tree, not the IR, which lacks whatever follows an error
//! in the same expression.

use std::ops::Range;

use rustc_hash::FxHashMap;
use toy_ast::ast::{
    Binding, Block, Declared, Expr, ExprKind, Function, Module, Name, Statement, Step, Struct,
};
use toy_source::Span;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum SymbolKind {
    Function,
    Struct,
    Field,
    Parameter,
    Variable,
    /// Only a completion is one of these last two.
    Builtin,
    Keyword,
}

pub struct Symbol {
    pub kind: SymbolKind,
    pub name: Span,
    /// The whole definition of a function or a struct, or else the name with its type.
    pub extent: Span,
    /// Where the name can be used by itself.
    pub(crate) scope: Span,
    /// The fields of a struct, or the parameters and variables of a function.
    pub(crate) members: Range<usize>,
    /// The struct that it is declared to be.
    pub(crate) structure: Option<usize>,
}

/// Symbols are named by their position in `all`, where the structs come first, in order.
#[derive(Default)]
pub struct Symbols {
    pub all: Vec<Symbol>,
    /// Every name in the text that is understood, definitions included.
    pub mentions: Vec<(Span, usize)>,
    /// The callees that the program does not define.
    pub other_calls: Vec<Span>,
    /// The names after a dot whose struct is not known.
    pub other_fields: Vec<Span>,
}

const EVERYWHERE: Span = Span { start: 0, end: u32::MAX };

impl Symbols {
    /// `fields` gives the struct in which each name after a dot is looked up.
    pub fn of(tree: &Module, text: &str, fields: &[(Span, usize)]) -> Symbols {
        let mut walk = Walk { text, owners: fields.iter().copied().collect(), ..Walk::default() };
        for Struct { keyword, name, fields } in tree.structs() {
            let extent = keyword.to(fields.last().map_or(name.span, |field| field.span));
            let id = walk.add(SymbolKind::Struct, *name, extent, EVERYWHERE);
            walk.structs.entry(name.text).or_insert(id);
        }
        let first_function = walk.symbols.all.len();
        for Function { keyword, name, body, .. } in tree.functions() {
            let id = walk.add(SymbolKind::Function, *name, keyword.to(body.span), EVERYWHERE);
            walk.functions.entry(name.text).or_insert(id);
        }
        for (id, definition) in tree.structs().enumerate() {
            walk.members(id, |walk| {
                for field in &definition.fields {
                    let field_id = walk.bind(SymbolKind::Field, field, Span::default());
                    walk.fields.entry((id, field.name.text)).or_insert(field_id);
                }
            });
        }
        for (id, function) in (first_function..).zip(tree.functions()) {
            walk.members(id, |walk| walk.function(function));
        }
        walk.symbols
    }
}

#[derive(Default)]
struct Walk<'s> {
    text: &'s str,
    symbols: Symbols,
    owners: FxHashMap<Span, usize>,
    structs: FxHashMap<&'s str, usize>,
    functions: FxHashMap<&'s str, usize>,
    fields: FxHashMap<(usize, &'s str), usize>,
    /// The last of each name. No variable hides another, so no earlier one can be in scope.
    variables: FxHashMap<&'s str, usize>,
}

impl<'s> Walk<'s> {
    fn add(&mut self, kind: SymbolKind, name: Name, extent: Span, scope: Span) -> usize {
        let (id, name) = (self.symbols.all.len(), name.span);
        self.symbols.all.push(Symbol { kind, name, extent, scope, members: 0..0, structure: None });
        self.symbols.mentions.push((name, id));
        id
    }

    fn members(&mut self, owner: usize, add_members: impl FnOnce(&mut Self)) {
        let first = self.symbols.all.len();
        add_members(self);
        self.symbols.all[owner].members = first..self.symbols.all.len();
    }

    fn bind(&mut self, kind: SymbolKind, binding: &Binding<'s>, scope: Span) -> usize {
        let id = self.add(kind, binding.name, binding.span, scope);
        if let Declared::Struct(name) = binding.declared
            && let Some(&structure) = self.structs.get(name.text)
        {
            self.symbols.mentions.push((name.span, structure));
            self.symbols.all[id].structure = Some(structure);
        }
        if kind != SymbolKind::Field {
            self.variables.insert(binding.name.text, id);
        }
        id
    }

    /// A block that is still being typed has no `}`, and goes on through the space after it.
    fn reach(&self, block: &Block) -> Span {
        let (before, after) = self.text.split_at(block.span.end as usize);
        let space =
            if before.ends_with('}') { 0 } else { after.len() - after.trim_start().len() + 1 };
        Span { end: block.span.end + space as u32, ..block.span }
    }

    fn function(&mut self, function: &Function<'s>) {
        for parameter in &function.parameters {
            self.bind(SymbolKind::Parameter, parameter, self.reach(&function.body));
        }
        self.block(&function.body);
    }

    fn block(&mut self, block: &Block<'s>) {
        let reach = self.reach(block);
        for statement in &block.statements {
            statement.for_each_expr(|expr| self.expr(expr));
            match statement {
                Statement::Variable(binding, value) => {
                    self.bind(
                        SymbolKind::Variable,
                        binding,
                        Span { start: value.span.end + 1, ..reach },
                    );
                }
                Statement::Assignment(assignment) => {
                    self.variable(assignment.variable);
                    self.steps(&assignment.steps);
                }
                Statement::For(repeat) => {
                    let name = repeat.variable;
                    let binding = Binding { span: name.span, name, declared: Declared::Nothing };
                    self.bind(SymbolKind::Variable, &binding, self.reach(&repeat.body));
                }
                Statement::Broken(names) => names.iter().for_each(|&name| self.guess(name)),
                _ => {}
            }
            statement.for_each_block(|inner| self.block(inner));
        }
    }

    fn expr(&mut self, expr: &Expr<'s>) {
        match &expr.kind {
            ExprKind::Variable(text) => self.variable(Name { text, span: expr.span }),
            ExprKind::Call { callee, .. } => self.callee(*callee),
            ExprKind::Access { steps, .. } => self.steps(steps),
            _ => {}
        }
        expr.for_each_operand(|operand| self.expr(operand));
    }

    fn variable(&mut self, name: Name) {
        let all = &self.symbols.all;
        let id = self.variables.get(name.text).filter(|&&id| name.span.end < all[id].scope.end);
        self.symbols.mentions.extend(id.map(|&id| (name.span, id)));
    }

    fn callee(&mut self, name: Name) {
        match self.functions.get(name.text) {
            Some(&id) => self.symbols.mentions.push((name.span, id)),
            None => self.symbols.other_calls.push(name.span),
        }
    }

    fn steps(&mut self, steps: &[Step<'s>]) {
        for step in steps {
            let Step::Field(name) = step else { continue };
            let owner = self.owners.get(&name.span);
            match owner.and_then(|&owner| self.fields.get(&(owner, name.text))) {
                Some(&id) => self.symbols.mentions.push((name.span, id)),
                None => self.symbols.other_fields.push(name.span),
            }
        }
    }

    /// In a statement that did not parse, the characters around a name tell what it is.
    fn guess(&mut self, name: Name) {
        if self.text[name.span.end as usize..].starts_with('(') {
            self.callee(name);
        } else if !self.text[..name.span.start as usize].ends_with('.') {
            self.variable(name);
        }
    }
}
