//! Blocks world: move one block at a time, from one set of towers to another.

use std::collections::BTreeSet;

pub type Towers = BTreeSet<Vec<u8>>;

pub fn random(blocks: u8, seed: u64) -> Towers {
    let mut random = fastrand::Rng::with_seed(seed);
    let mut order = Vec::from_iter(0..blocks);
    random.shuffle(&mut order);
    let towers = order.chunk_by(|_, _| random.u8(..5) > 0);
    towers.map(<[u8]>::to_vec).collect()
}

pub fn successors(towers: &Towers) -> Vec<Towers> {
    let mut all = Vec::new();
    for tower in towers {
        let (&top, below) = tower.split_last().unwrap();
        let mut rest = towers.clone();
        rest.remove(tower);
        if !below.is_empty() {
            rest.insert(below.to_vec());
            let mut next = rest.clone();
            next.insert(vec![top]);
            all.push(next);
        }
        for other in towers.iter().filter(|&other| other != tower) {
            let mut next = rest.clone();
            let mut raised = next.take(other).unwrap();
            raised.push(top);
            next.insert(raised);
            all.push(next);
        }
    }
    all
}

/// The blocks that do not stand on a finished part of a tower.
pub fn estimate(towers: &Towers, goal: &Towers) -> u32 {
    let misplaced = |tower: &Vec<u8>| {
        let shared = |it: &Vec<u8>| it.iter().zip(tower).take_while(|(a, b)| a == b).count();
        tower.len() - goal.iter().map(shared).max().unwrap_or(0)
    };
    towers.iter().map(misplaced).sum::<usize>() as u32
}
