//! The branches between the blocks of a region.

use std::ops::Range;

use petgraph::algo::dominators;
use petgraph::graph::DiGraph;
use petgraph::visit::{DfsPostOrder, Walker};
use rustc_hash::FxHashMap;

use crate::{Block, Ir, Region};

pub struct ControlFlow {
    /// The blocks that can be reached, each after those that dominate it.
    pub reverse_post_order: Vec<Block>,
    /// With blocks numbered down the dominator tree: each one's number, up to the last below it.
    subtrees: FxHashMap<Block, Range<usize>>,
}

impl ControlFlow {
    /// `region` must have a block.
    pub fn of(ir: &Ir, region: Region) -> ControlFlow {
        let mut graph = DiGraph::<Block, ()>::new();
        let blocks = ir.blocks(region);
        let nodes: FxHashMap<_, _> = blocks.iter().map(|&b| (b, graph.add_node(b))).collect();
        for block in blocks {
            for successor in ir.last_op(*block).into_iter().flat_map(|op| ir.successors(op)) {
                graph.add_edge(nodes[block], nodes[successor], ());
            }
        }
        let entry = nodes[&blocks[0]];
        let tree = dominators::simple_fast(&graph, entry);
        let post_order: Vec<_> = DfsPostOrder::new(&graph, entry).iter(&graph).collect();

        let mut sizes = vec![1; blocks.len()];
        for &node in &post_order {
            if let Some(parent) = tree.immediate_dominator(node) {
                sizes[parent.index()] += sizes[node.index()];
            }
        }
        let mut subtrees = FxHashMap::default();
        let mut next_child = vec![0; blocks.len()];
        for &node in post_order.iter().rev() {
            let size = sizes[node.index()];
            let mut start = 0;
            if let Some(parent) = tree.immediate_dominator(node) {
                start = next_child[parent.index()];
                next_child[parent.index()] += size;
            }
            next_child[node.index()] = start + 1;
            subtrees.insert(graph[node], start..start + size);
        }
        let reverse_post_order = post_order.iter().rev().map(|&node| graph[node]).collect();
        ControlFlow { reverse_post_order, subtrees }
    }

    /// Whether every path to `block` passes through `earlier`. `None` if there is no path.
    pub fn dominates(&self, earlier: Block, block: Block) -> Option<bool> {
        let number = self.subtrees.get(&block)?.start;
        Some(self.subtrees.get(&earlier).is_some_and(|subtree| subtree.contains(&number)))
    }
}
