//! The child that the operators propose.

use super::super::genome::Genome;
use super::super::usage::Tally;
use super::Editor;
use crate::model::bits::Bits;
use crate::model::machine::{Edge, Machine, Step};

impl Editor<'_> {
    /// The machine with these bits, less the changes that the alignments show to be losses. `None` if none is left.
    pub fn recombined(&self, mut bits: Bits) -> Option<Machine> {
        let genome = Genome::of(self.machine);
        let own = genome.bits_of(self.machine);
        let is_hopeless = |&index: &usize| !own.get(index) && !self.might_pay(genome.edge(index));
        bits.ones().filter(is_hopeless).collect::<Vec<_>>().into_iter().for_each(|index| bits.set(index, false));
        let needed = self.machine.edges.iter().zip(&self.usage.edges).filter(|(_, tally)| self.weakness(**tally) < 0.5);
        needed.filter_map(|(&edge, _)| genome.index(edge)).for_each(|index| bits.set(index, true));
        (bits != own).then(|| genome.decode(&bits))
    }

    /// Whether a new edge would be worth its cost if it mended a fifth of what the cases that it could help lose.
    fn might_pay(&self, edge: Edge) -> bool {
        let count = |events: &[_]| events.iter().filter(|&&activity| Step::Activity(activity) == edge.step).count();
        let helped = self.usage.deviants.iter().filter(|deviant| {
            let trace = self.log.trace(deviant.variant);
            if edge.step == Step::Silent { trace.len() < deviant.run.len() } else { count(trace) > count(&deviant.run) }
        });
        let share = helped.count() as f64 / self.usage.deviants.len().max(1) as f64;
        let waste = self.waste(Tally { offered: self.visits[edge.from as usize] as f32, ..Tally::default() });
        self.aim.fitness * (1.0 - self.fitness) * share * 0.2 > waste + 2.0 * self.aim.arc
    }
}
