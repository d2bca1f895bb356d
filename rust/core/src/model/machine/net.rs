//! A machine as a workflow net.

use smallvec::{SmallVec, smallvec};

use super::{Machine, Place, Step};
use crate::log::Activity;
use crate::model::net::PetriNet;

type Places = SmallVec<[Place; 4]>;

struct Link {
    inputs: Places,
    activity: Option<Activity>,
    outputs: Places,
}

/// The transitions of a net, and its source and sink.
struct Workflow {
    links: Vec<Link>,
    source: Place,
    sink: Place,
}

impl Machine {
    /// The number of arcs of [`Machine::net`].
    pub fn arcs(&self) -> usize {
        self.workflow().links.iter().map(|link| link.inputs.len() + link.outputs.len()).sum()
    }

    /// The workflow net of a reduced machine whose activities index `names`.
    pub fn net(&self, names: &[String]) -> PetriNet {
        let Workflow { links, source, sink } = self.workflow();
        let mut used = indexmap::IndexSet::from([source, sink]);
        let mut tokens = |places: &[Place]| places.iter().map(|&p| (used.insert_full(p).0 as Place, 1)).collect();
        let label = |link: &Link| link.activity.map(|activity| names[activity as usize].clone());
        PetriNet::workflow(links.iter().map(|link| (label(link), tokens(&link.inputs), tokens(&link.outputs))))
    }

    fn workflow(&self) -> Workflow {
        let step = |from, activity, to| Link { inputs: smallvec![from], activity, outputs: smallvec![to] };
        let (mut source, mut sink) = (self.root.entry, self.root.exit);
        let mut links = Vec::with_capacity(self.edges.len() + self.blocks.len() + 2);
        // Nothing may lead into the source of a workflow net, or out of its sink.
        if self.edges.iter().any(|edge| edge.to == source) {
            source = self.places as Place;
            links.push(step(source, None, self.root.entry));
        }
        for edge in &self.edges {
            match edge.step {
                Step::Silent => links.push(step(edge.from, None, edge.to)),
                Step::Activity(activity) => links.push(step(edge.from, Some(activity), edge.to)),
                Step::Block(block) => {
                    let (entries, exits) = self.blocks[block as usize].iter().map(|b| (b.entry, b.exit)).unzip();
                    links.push(Link { inputs: smallvec![edge.from], activity: None, outputs: entries });
                    links.push(Link { inputs: exits, activity: None, outputs: smallvec![edge.to] });
                }
            }
        }
        if sink == source || self.edges.iter().any(|edge| edge.from == sink) {
            sink = self.places as Place + 1;
            links.push(step(self.root.exit, None, sink));
        }
        if !self.blocks.is_empty() {
            while fuse_neighbours(&mut links, self.places + 2) {}
        }
        Workflow { links, source, sink }
    }
}

/// Lets a transition do the work of a silent split just after it, or of a silent join just before it.
fn fuse_neighbours(links: &mut Vec<Link>, places: usize) -> bool {
    // For each place, how many transitions fill or empty it, and the last of them.
    let (mut producers, mut consumers) = (vec![(0, 0); places], vec![(0, 0); places]);
    for (index, link) in links.iter().enumerate() {
        for (side, ends) in [(&link.outputs, &mut producers), (&link.inputs, &mut consumers)] {
            side.iter().for_each(|&place| ends[place as usize] = (ends[place as usize].0 + 1, index));
        }
    }
    for place in 0..places {
        let ((1, first), (1, second)) = (producers[place], consumers[place]) else { continue };
        let splits = links[second].activity.is_none() && links[second].inputs.len() == 1;
        let joins = links[first].activity.is_none() && links[first].outputs.len() == 1;
        if splits || joins {
            let Link { inputs, activity, outputs } = links.remove(second);
            let fused = &mut links[first - usize::from(first > second)];
            fused.activity = fused.activity.or(activity);
            fused.outputs.retain(|output| *output as usize != place);
            fused.outputs.extend(outputs);
            fused.inputs.extend(inputs.into_iter().filter(|&input| input as usize != place));
            return true;
        }
    }
    false
}
