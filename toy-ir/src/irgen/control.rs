//! Loops and branches. The IR has no variables, so each outer one that a block assigns becomes an
//! argument of the block and a result of the op.

use ir_core::{NewOp, OpDef, Place, Region, Type, Value};
use toy_ast::ast::{Block, ExprKind, For, Guarded, Statement};
use toy_source::{Span, limits};

use super::body::{Body, tensor_op};
use super::call::wrong_count;
use super::carried::{Carried, unassigned};
use super::held::Leaf;
use super::kind::{Kind, Typed};
use crate::dialect::subscripts::{Form, SUBSCRIPTS};
use crate::dialect::{CONDITION, Constant, FOR, IF, INDEX, LENGTH, WHILE, YIELD};

/// A loop or a branch that is being generated.
struct Control<'c, 'a> {
    keyword: Span,
    carried: &'c [Carried<'a>],
    /// Their values before the statement.
    before: Vec<Leaf>,
}

/// What a `for` counts through.
struct Bounds {
    lower: Value,
    upper: Value,
    /// What the counter is an index into, unless it is the loop's variable itself.
    sequence: Option<Value>,
}

impl<'a> Body<'a, '_> {
    pub fn control(&mut self, statement: &'a Statement<'a>) -> Option<()> {
        let keyword = statement.head()?;
        let carried = &self.carried_by(statement, keyword)?;
        let control = Control { keyword, carried, before: self.leaves(carried, keyword) };
        match statement {
            Statement::For(repeat) => self.for_loop(&control, repeat),
            Statement::While(repeat) => self.while_loop(&control, repeat),
            Statement::If(choice) => {
                self.branches(&control, &choice.branches, choice.otherwise.as_ref())
            }
            _ => unreachable!("no other statement has a block"),
        }
    }

    fn for_loop(&mut self, control: &Control, repeat: &'a For<'a>) -> Option<()> {
        self.go_deeper(control, repeat.keyword)?;
        let bounds = self.bounds(repeat);
        let counter_type = self.builder.tensor_type(&[]);
        let (body, _) = self.region(control, &[counter_type], true, |this, arguments| {
            let item =
                bounds.as_ref().map(|bounds| this.item(bounds, arguments[0], repeat.sequence.span));
            this.define("loop variable", repeat.variable, item);
            this.yielding(control, Some(&repeat.body))
        });
        let bounds = bounds.map_or([None; 2], |bounds| [Some(bounds.lower), Some(bounds.upper)]);
        let bounds = bounds.map(|bound| self.or_poison(bound));
        self.finish(
            control,
            NewOp::new(&FOR).operands(bounds).operands(control.values()).region(body),
            &[],
        );
        Some(())
    }

    fn while_loop(&mut self, control: &Control, repeat: &'a Guarded<'a>) -> Option<()> {
        self.go_deeper(control, repeat.keyword)?;
        let (before, ()) = self.region(control, &[], true, |this, arguments| {
            let condition = this.tensor(&repeat.condition, "a condition");
            let operands = [this.or_poison(condition)].into_iter().chain(arguments.iter().copied());
            this.terminate(&CONDITION, repeat.keyword, operands);
        });
        let (after, _) =
            self.region(control, &[], true, |this, _| this.yielding(control, Some(&repeat.body)));
        self.finish(
            control,
            NewOp::new(&WHILE).operands(control.values()).region(before).region(after),
            &[],
        );
        Some(())
    }

    /// An `else if` is an `if` inside the `else`.
    fn branches(
        &mut self,
        control: &Control,
        branches: &'a [Guarded<'a>],
        last: Option<&'a Block<'a>>,
    ) -> Option<()> {
        let (first, others) = branches.split_first()?;
        self.go_deeper(control, first.keyword)?;
        let condition = self.tensor(&first.condition, "a condition");
        let condition = self.or_poison(condition);
        let (then, from_then) =
            self.region(control, &[], false, |this, _| this.yielding(control, Some(&first.body)));
        let (otherwise, from_otherwise) = self.region(control, &[], false, |this, _| {
            let before = unassigned(control.values()).collect();
            this.branches(
                &Control { keyword: others.first().unwrap_or(first).keyword, before, ..*control },
                others,
                last,
            );
            this.yielding(control, last.filter(|_| others.is_empty()))
        });
        let assigned = from_then.iter().zip(from_otherwise).map(|(a, b)| a.assigned.or(b.assigned));
        let op = NewOp::new(&IF).operands([condition]).region(then).region(otherwise);
        self.finish(control, op, &assigned.collect::<Vec<_>>());
        Some(())
    }

    /// Starts an op with blocks, which [`finish`](Self::finish) ends.
    fn go_deeper(&mut self, control: &Control, keyword: Span) -> Option<()> {
        if self.depth == limits::BLOCK_NESTING {
            return self.report(limits::block_nesting_exceeded(keyword));
        }
        self.admit(&control.before, keyword)?;
        self.depth += 1;
        Some(())
    }

    /// Inserts the op, whose results the variables then hold. `assigned` says where it may have
    /// changed their shapes.
    fn finish(&mut self, control: &Control, op: NewOp, assigned: &[Option<Span>]) {
        self.depth -= 1;
        let op = op.results(control.values().map(|_| Type::UNRANKED_TENSOR));
        let op = self.at(control.keyword).insert(op);
        let after = self.builder.results(op).zip(&control.before).enumerate().map(
            |(index, (value, before))| Leaf {
                value,
                assigned: assigned.get(index).copied().flatten().or(before.assigned),
            },
        );
        self.set_leaves(control.carried, after);
    }

    /// A region whose block takes `leading`, and then the carried values if it `repeats`.
    fn region<T>(
        &mut self,
        control: &Control,
        leading: &[Type],
        repeats: bool,
        fill: impl FnOnce(&mut Self, &[Value]) -> T,
    ) -> (Region, T) {
        let mut types = leading.to_vec();
        types.extend(control.values().filter(|_| repeats).map(|_| Type::UNRANKED_TENSOR));
        let location = self.builder.location_at(control.keyword);
        let (region, block) = self.builder.new_body(&types, location);
        let arguments: Vec<Value> = self.builder.arguments(block).collect();
        let outer_place = std::mem::replace(&mut self.builder.place, Place::End(block));
        let scope = self.variables.enter();
        match repeats {
            true => self.set_leaves(
                control.carried,
                unassigned(arguments[leading.len()..].iter().copied()),
            ),
            false => self.set_leaves(control.carried, unassigned(control.values())),
        }
        let filled = fill(self, &arguments);
        self.variables.leave(scope);
        self.builder.place = outer_place;
        (region, filled)
    }

    /// Generates the statements of `block`, and then yields what is carried.
    fn yielding(&mut self, control: &Control, block: Option<&'a Block<'a>>) -> Vec<Leaf> {
        for statement in block.into_iter().flat_map(|block| &block.statements) {
            self.statement(statement);
        }
        let end =
            block.map_or(control.keyword, |block| Span { start: block.span.end - 1, ..block.span });
        let leaves = self.outgoing_leaves(control.carried, end);
        self.terminate(&YIELD, end, leaves.iter().map(|leaf| leaf.value));
        leaves
    }

    fn terminate(
        &mut self,
        def: &'static OpDef,
        span: Span,
        operands: impl Iterator<Item = Value>,
    ) {
        self.at(span).insert(NewOp::new(def).operands(operands));
    }

    /// Directly after `in`, a `range` is never made.
    fn bounds(&mut self, repeat: &For) -> Option<Bounds> {
        let span = repeat.sequence.span;
        let zero = |this: &mut Self| {
            let zero = Constant::of_numbers(&mut this.builder, &[], &[0.0]);
            this.at(span).value(zero)
        };
        match &repeat.sequence.kind {
            ExprKind::Call { callee, arguments }
                if callee.text == "range" && !self.may_be_hidden(*callee) =>
            {
                match self.tensors(arguments, "`range`")?[..] {
                    [upper] => Some(Bounds { lower: zero(self), upper, sequence: None }),
                    [lower, upper] => Some(Bounds { lower, upper, sequence: None }),
                    _ => self.report(wrong_count(*callee, 1..=2, arguments.len(), span)),
                }
            }
            _ => {
                let sequence = self.tensor(&repeat.sequence, "`for`")?;
                let (lower, upper) =
                    (zero(self), self.at(span).value(tensor_op(&LENGTH, [sequence])));
                Some(Bounds { lower, upper, sequence: Some(sequence) })
            }
        }
    }

    fn item(&mut self, bounds: &Bounds, counter: Value, span: Span) -> Typed {
        let Some(sequence) = bounds.sequence else {
            return Typed { value: counter, kind: Kind::TENSOR };
        };
        let forms = Form::attribute(&mut self.builder, [Form::empty()]);
        self.emit(span, tensor_op(&INDEX, [sequence, counter]).property(SUBSCRIPTS.name, forms))
    }
}

impl Control<'_, '_> {
    fn values(&self) -> impl Iterator<Item = Value> {
        self.before.iter().map(|leaf| leaf.value)
    }
}
