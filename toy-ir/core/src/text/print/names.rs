//! Gives values the names that MLIR would.
//!
//! A region is numbered before the regions inside it. In the custom form, sibling regions reuse
//! the same numbers. In the generic form numbers run on, through the later sibling first.

use std::fmt::Write;

use cranelift_entity::SecondaryMap;
use indexmap::IndexSet;
use rustc_hash::FxBuildHasher;

use super::PrintOptions;
use crate::{Block, IdRange, Ir, Op, Region, Value};

#[derive(Default)]
pub struct Names {
    values: SecondaryMap<Value, Name>,
    blocks: SecondaryMap<Block, u32>,
    /// Of ops without results, if value users are printed.
    ops: SecondaryMap<Op, u32>,
    hinted: Vec<String>,
}

#[derive(Clone, Copy, Default)]
enum Name {
    #[default]
    Missing,
    Argument(u32),
    Number(u32),
    /// `%3#1`
    Member {
        group: u32,
        index: u32,
    },
    /// An index into `hinted`.
    Hinted(u32),
}

#[derive(Clone, Copy, Default)]
struct Counters {
    argument: u32,
    number: u32,
    suffix: u32,
}

struct Namer<'ir> {
    ir: &'ir Ir,
    options: PrintOptions,
    names: Names,
    next: Counters,
    hints_in_scope: IndexSet<String, FxBuildHasher>,
}

impl Names {
    pub fn assign(ir: &Ir, root: Op, options: PrintOptions) -> Names {
        let mut namer = Namer {
            ir,
            options,
            names: Names::default(),
            next: Counters::default(),
            hints_in_scope: IndexSet::default(),
        };
        if namer.numbers_run_on() {
            namer.results(root);
        }
        ir.regions(root).iter().for_each(|&region| namer.region(region));
        namer.names
    }

    pub fn block_number(&self, block: Block) -> u32 {
        self.blocks[block]
    }

    pub fn op_number(&self, op: Op) -> u32 {
        self.ops[op]
    }

    pub fn write_value(&self, out: &mut String, value: Value) {
        _ = match self.values[value] {
            Name::Missing => write!(out, "<<unknown value>>"),
            Name::Argument(number) => write!(out, "%arg{number}"),
            Name::Number(number) => write!(out, "%{number}"),
            Name::Member { group, index } => write!(out, "%{group}#{index}"),
            Name::Hinted(index) => write!(out, "%{}", self.hinted[index as usize]),
        };
    }

    /// What stands before the `=` of an op.
    pub fn write_results(&self, out: &mut String, results: IdRange<Value>) {
        match self.values[results.at(0)] {
            Name::Member { group, .. } => _ = write!(out, "%{group}:{}", results.len()),
            _ => self.write_value(out, results.at(0)),
        }
    }
}

impl Namer<'_> {
    fn region(&mut self, region: Region) {
        let ir = self.ir;
        let outer_counters = self.next;
        let outer_hints = self.hints_in_scope.len();
        let mut nested = Vec::new();
        for (&block, number) in ir.blocks(region).iter().zip(0..) {
            self.names.blocks[block] = number;
            for argument in ir.arguments(block) {
                self.names.values[argument] = match number {
                    0 => Name::Argument(advance(&mut self.next.argument)),
                    _ => Name::Number(advance(&mut self.next.number)),
                };
            }
            for op in ir.ops(block) {
                self.results(op);
                nested.extend_from_slice(ir.regions(op));
            }
        }
        nested.into_iter().rev().for_each(|region| self.region(region));
        if !self.numbers_run_on() {
            self.next = outer_counters;
            self.hints_in_scope.truncate(outer_hints);
        }
    }

    fn numbers_run_on(&self) -> bool {
        self.options.generic || self.options.unique_names
    }

    fn results(&mut self, op: Op) {
        let results = self.ir.results(op);
        if results.len() == 1 {
            self.names.values[results.at(0)] = match self.ir.def(op).result_name {
                Some(hint) if !self.options.generic => self.unique(hint(self.ir, op)),
                _ => Name::Number(advance(&mut self.next.number)),
            };
        } else if !results.is_empty() {
            let group = advance(&mut self.next.number);
            for (result, index) in results.zip(0..) {
                self.names.values[result] = Name::Member { group, index };
            }
        } else if self.options.value_users {
            self.names.ops[op] = advance(&mut self.next.number);
        }
    }

    fn unique(&mut self, hint: String) -> Name {
        let mut name = hint.clone();
        while !self.hints_in_scope.insert(name.clone()) {
            name = format!("{hint}_{}", advance(&mut self.next.suffix));
        }
        self.names.hinted.push(name);
        Name::Hinted(self.names.hinted.len() as u32 - 1)
    }
}

fn advance(counter: &mut u32) -> u32 {
    std::mem::replace(counter, *counter + 1)
}
