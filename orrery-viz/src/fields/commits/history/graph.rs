//! Combs a graph of commits into strands.

use std::collections::{HashMap, VecDeque};

use super::{Commit, Strand};

/// The name of a branch, and the id of its latest commit.
pub(super) struct Tip {
    pub branch: String,
    pub id: String,
}

struct Node {
    parents: Vec<String>,
    commit: Commit,
}

/// Commits by their ids. A parent may be absent, as in a shallow clone.
#[derive(Default)]
pub(super) struct Graph {
    indices: HashMap<String, usize>,
    nodes: Vec<Option<Node>>,
}

impl Graph {
    pub fn len(&self) -> usize {
        self.nodes.len()
    }

    pub fn contains(&self, id: &str) -> bool {
        self.indices.contains_key(id)
    }

    pub fn insert(&mut self, id: String, parents: Vec<String>, commit: Commit) {
        self.indices.entry(id).or_insert_with(|| {
            self.nodes.push(Some(Node { parents, commit }));
            self.nodes.len() - 1
        });
    }

    /// Each tip in turn takes its first parents, as far as they are free. Then so does each line
    /// that was merged, and last whatever only a detached head reaches.
    pub fn into_strands(mut self, tips: Vec<Tip>) -> Vec<Strand> {
        let index_of = |id: &String| self.indices.get(id).copied();
        let mut ends: VecDeque<_> = tips
            .into_iter()
            .filter_map(|tip| Some((index_of(&tip.id)?, Some(tip.branch))))
            .collect();
        let mut rest = (0..self.nodes.len()).map(|index| (index, None));
        let mut strands = Vec::new();
        while let Some((end, branch)) = ends.pop_front().or_else(|| rest.next()) {
            let (mut next, mut commits) = (Some(end), Vec::new());
            while let Some(node) = next.and_then(|index| self.nodes[index].take()) {
                next = node.parents.first().and_then(index_of);
                let merged = node.parents.iter().skip(1).filter_map(index_of);
                ends.extend(merged.map(|index| (index, None)));
                commits.push(node.commit);
            }
            if !commits.is_empty() {
                commits.reverse();
                strands.push(Strand { branch, commits });
            }
        }
        strands
    }
}
