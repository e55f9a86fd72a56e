//! The engines on offer, and choosing among them by name.
//!
//! An engine's methods are generic, so engines cannot share a `Vec` until the puzzle's type is
//! known. Until then they are a list of types, and a choice is a position in that list.

use super::exit::Failure;
use crate::config::spelling;
use crate::engines::{
    AStar, Auto, Bae, Beam, Bfs, Bidirectional, DiskBfs, Ida, PathfindingAStar, PathfindingBfs,
    PathfindingBidirectional, PathfindingIda, WeightedAStar,
};
use crate::puzzle::Puzzle;
use crate::run::{DynEngine, Engine, EngineInfo};

/// The engines that a [`Program`](super::Program) has registered.
pub trait EngineList: 'static {
    #[doc(hidden)]
    fn each<'a>(&'a self, visitor: &mut impl Visitor<'a>);
}

pub trait Visitor<'a> {
    fn visit<E: Engine>(&mut self, engine: &'a E);
}

impl EngineList for () {
    fn each<'a>(&'a self, _: &mut impl Visitor<'a>) {}
}

impl<Rest: EngineList, Last: Engine + 'static> EngineList for (Rest, Last) {
    fn each<'a>(&'a self, visitor: &mut impl Visitor<'a>) {
        self.0.each(visitor);
        visitor.visit(&self.1);
    }
}

impl<'a> Visitor<'a> for Vec<EngineInfo> {
    fn visit<E: Engine>(&mut self, engine: &'a E) {
        self.push(engine.info());
    }
}

impl<'a, P: Puzzle> Visitor<'a> for Vec<&'a dyn DynEngine<P>> {
    fn visit<E: Engine>(&mut self, engine: &'a E) {
        self.push(engine);
    }
}

/// The library's engines, as the options have set them.
#[derive(Clone, Default)]
pub struct Shipped {
    pub weighted: Option<WeightedAStar>,
    pub beam: Beam,
    pub disk: DiskBfs,
    #[cfg(feature = "cluster")]
    pub cluster: crate::engines::ClusterBfs,
}

pub const DISK: &str = "disk-bfs";
pub const CLUSTER: &str = "cluster-bfs";

impl EngineList for Shipped {
    fn each<'a>(&'a self, visitor: &mut impl Visitor<'a>) {
        visitor.visit(&Auto);
        visitor.visit(&Bfs);
        visitor.visit(&Bidirectional);
        visitor.visit(&Ida);
        match &self.weighted {
            Some(weighted) => visitor.visit(weighted),
            None => visitor.visit(&AStar),
        }
        visitor.visit(&Bae);
        visitor.visit(&self.beam);
        visitor.visit(&self.disk);
        #[cfg(feature = "cluster")]
        visitor.visit(&self.cluster);
        visitor.visit(&PathfindingBfs);
        visitor.visit(&PathfindingBidirectional);
        visitor.visit(&PathfindingIda);
        visitor.visit(&PathfindingAStar);
    }
}

/// Some of the shipped and registered engines.
#[derive(Clone)]
pub struct Lineup {
    pub shipped: Shipped,
    /// Positions among the shipped engines, followed by the registered ones.
    pub chosen: Vec<usize>,
}

impl Lineup {
    pub fn erased<'a, P: Puzzle>(
        &'a self,
        registered: &'a impl EngineList,
    ) -> Vec<&'a dyn DynEngine<P>> {
        let mut all: Vec<&dyn DynEngine<P>> = Vec::new();
        self.shipped.each(&mut all);
        registered.each(&mut all);
        self.chosen.iter().map(|&position| all[position]).collect()
    }
}

/// Every engine, in the order that a [`Lineup`] counts them.
pub fn describe_all(registered: &impl EngineList) -> Vec<EngineInfo> {
    let mut all = Vec::new();
    Shipped::default().each(&mut all);
    registered.each(&mut all);
    all
}

/// The position of the engine called `name`.
pub fn position(all: &[EngineInfo], name: &str) -> Result<usize, Failure> {
    let spelt = name.trim().replace('*', "star");
    let is_it = |engine: &EngineInfo| {
        spelling::same_name(&engine.name, name) || spelling::same_name(&engine.name, &spelt)
    };
    all.iter().position(is_it).ok_or_else(|| {
        if spelling::same_name(name, CLUSTER) {
            return Failure::usage(
                format!("this build has no `{CLUSTER}`, which needs the feature `cluster`"),
                "build or install it again with `--features cluster`",
            );
        }
        let names: Vec<_> = all.iter().map(|engine| engine.name.as_str()).collect();
        Failure::usage(
            format!("unknown engine {}", spelling::quoted(name)),
            spelling::suggest(&spelt, &names),
        )
    })
}
