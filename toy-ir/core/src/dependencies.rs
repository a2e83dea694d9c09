//! Orders definitions so that each follows those it mentions, or finds that they form a cycle.

use std::collections::VecDeque;

use itertools::Itertools;
use petgraph::graph::{DiGraph, NodeIndex};
use petgraph::visit::EdgeRef;
use rustc_hash::FxHashMap;
use toy_source::{Diagnostic, Span};

/// Definitions are numbered from 0.
pub struct Dependencies(DiGraph<(), Span>);

/// Each definition, with the place where it mentions the next. The last mentions the first.
pub struct Cycle(Vec<(usize, Span)>);

impl Dependencies {
    pub fn among(definitions: usize) -> Self {
        let mut graph = DiGraph::new();
        for _ in 0..definitions {
            graph.add_node(());
        }
        Dependencies(graph)
    }

    pub fn add(&mut self, user: usize, used: usize, mention: Span) {
        self.0.add_edge(NodeIndex::new(user), NodeIndex::new(used), mention);
    }

    /// All definitions, the used before their users, and one cycle for each group where that
    /// cannot be.
    pub fn order(&self) -> (Vec<usize>, Vec<Cycle>) {
        let groups = petgraph::algo::kosaraju_scc(&self.0);
        let mut group_of = vec![0; self.0.node_count()];
        for (index, group) in groups.iter().enumerate() {
            group.iter().for_each(|node| group_of[node.index()] = index);
        }
        let firsts = groups.iter().filter_map(|group| group.iter().min());
        let cycles = firsts.filter_map(|&first| self.shortest_cycle(first, &group_of)).collect();
        (groups.iter().flatten().map(|node| node.index()).collect(), cycles)
    }

    fn shortest_cycle(&self, start: NodeIndex, group_of: &[usize]) -> Option<Cycle> {
        let mut reached_by = FxHashMap::default();
        let mut queue = VecDeque::from([start]);
        while !reached_by.contains_key(&start) {
            let user = queue.pop_front()?;
            for edge in self.0.edges(user) {
                let used = edge.target();
                if group_of[used.index()] == group_of[start.index()] {
                    reached_by.entry(used).or_insert_with(|| {
                        queue.push_back(used);
                        (user, *edge.weight())
                    });
                }
            }
        }
        let backwards = std::iter::successors(Some(reached_by[&start]), |(user, _)| {
            (*user != start).then(|| reached_by[user])
        });
        let mut steps = backwards.map(|(user, mention)| (user.index(), mention)).collect_vec();
        steps.reverse();
        Some(Cycle(steps))
    }
}

impl Cycle {
    /// The error for functions that call each other.
    pub fn as_recursion<'a>(&self, name: impl Fn(usize) -> &'a str) -> Diagnostic {
        self.error("calls", name)
            .help("every call is inlined, so there can be no recursion; write a loop")
    }

    /// "`a` `verb` itself through `b`", with the steps labelled.
    pub fn error<'a>(&self, verb: &str, name: impl Fn(usize) -> &'a str) -> Diagnostic {
        const SHOWN: usize = 4;
        let (first, mention) = self.0[0];
        let mut message = format!("`{}` {verb} itself", name(first));
        if self.0.len() > 1 {
            let others = self.0[1..].iter().take(SHOWN - 1).map(|&(user, _)| name(user));
            message += &format!(" through `{}`", others.format("`, `"));
        }
        if self.0.len() > SHOWN {
            message += &format!(" and {} more", self.0.len() - SHOWN);
        }
        let steps = self.0.iter().circular_tuple_windows().take(SHOWN);
        steps.fold(Diagnostic::error(mention, message), |error, (&(user, mention), &(used, _))| {
            error.label(mention, format!("`{}` {verb} `{}`", name(user), name(used)))
        })
    }
}
