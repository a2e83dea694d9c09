//! The branches between the blocks of a region.

use petgraph::algo::dominators::{self, Dominators};
use petgraph::graph::{DiGraph, NodeIndex};
use petgraph::visit::{DfsPostOrder, Walker};
use rustc_hash::FxHashMap;

use crate::{Block, Ir, Region};

pub struct ControlFlow {
    graph: DiGraph<Block, ()>,
    nodes: FxHashMap<Block, NodeIndex>,
    dominators: Dominators<NodeIndex>,
}

impl ControlFlow {
    /// `region` must have a block.
    pub fn of(ir: &Ir, region: Region) -> ControlFlow {
        let mut graph = DiGraph::new();
        let blocks = ir.blocks(region);
        let nodes: FxHashMap<_, _> = blocks.iter().map(|&b| (b, graph.add_node(b))).collect();
        for block in blocks {
            for successor in ir.last_op(*block).into_iter().flat_map(|op| ir.successors(op)) {
                graph.add_edge(nodes[block], nodes[successor], ());
            }
        }
        let dominators = dominators::simple_fast(&graph, nodes[&blocks[0]]);
        ControlFlow { graph, nodes, dominators }
    }

    /// Whether every path to `block` passes through `earlier`. `None` if there is no path.
    pub fn dominates(&self, earlier: Block, block: Block) -> Option<bool> {
        let mut dominators = self.dominators.dominators(self.nodes[&block])?;
        let earlier = self.nodes[&earlier];
        Some(earlier == self.dominators.root() || dominators.any(|node| node == earlier))
    }

    /// The blocks that can be reached, each after those that dominate it.
    pub fn reverse_post_order(&self) -> Vec<Block> {
        let search = DfsPostOrder::new(&self.graph, self.dominators.root());
        let mut blocks: Vec<_> = search.iter(&self.graph).map(|node| self.graph[node]).collect();
        blocks.reverse();
        blocks
    }
}
