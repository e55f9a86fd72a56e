//! The engines on offer, and choosing among them by name.
//!
//! An engine's methods are generic, so engines cannot share a `Vec` until the puzzle's type is
//! known. Until then they are a list of types, and a choice is a position in that list.

use crate::cli::exit::Failure;
use crate::config::spelling;
use crate::engines::{
    AStar, Anytime, Auto, Bae, Beam, Bfs, Bidirectional, Dfs, Dijkstra, DiskBfs, Greedy, Ida,
    Iddfs, PathfindingAStar, PathfindingBfs, PathfindingBidirectional, PathfindingIda,
    WeightedAStar,
};
use crate::puzzle::Puzzle;
use crate::run::{DynEngine, Engine, EngineInfo};

/// The library's engines, as the options have set them.
#[derive(Clone, Default)]
pub struct Shipped {
    pub weighted: Option<WeightedAStar>,
    pub beam: Beam,
    pub disk: DiskBfs,
    #[cfg(feature = "cluster")]
    pub cluster: crate::engines::ClusterBfs,
}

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
        visitor.visit(&Dijkstra);
        visitor.visit(&Iddfs);
        visitor.visit(&Dfs);
        visitor.visit(&Greedy);
        visitor.visit(&self.beam);
        visitor.visit(&Anytime);
        visitor.visit(&self.disk);
        #[cfg(feature = "cluster")]
        visitor.visit(&self.cluster);
        visitor.visit(&PathfindingBfs);
        visitor.visit(&PathfindingBidirectional);
        visitor.visit(&PathfindingIda);
        visitor.visit(&PathfindingAStar);
    }
}

/// Other names that people type. A `*` has already become `star`.
const ALIASES: [(&str, &str); 2] = [("idastar", "ida"), ("ucs", "dijkstra")];

/// What a build without the cluster says of it.
pub const NO_CLUSTER: Option<&str> = match cfg!(feature = "cluster") {
    true => None,
    false => Some("needs packing, and a build with `--features cluster`"),
};

/// The engines that a [`Program`](crate::cli::Program) has registered.
pub trait EngineList: 'static {
    /// Shows each to `visitor`, in order.
    fn each<'a>(&'a self, visitor: &mut impl Visitor<'a>);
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

pub trait Visitor<'a> {
    fn visit<E: Engine>(&mut self, engine: &'a E);
}

impl<'a, P: Puzzle> Visitor<'a> for Vec<&'a dyn DynEngine<P>> {
    fn visit<E: Engine>(&mut self, engine: &'a E) {
        self.push(engine);
    }
}

impl<'a> Visitor<'a> for Vec<EngineEntry> {
    fn visit<E: Engine>(&mut self, engine: &'a E) {
        self.push(EngineEntry {
            info: engine.info(),
            position: self.len(),
            is_shipped: false,
        });
    }
}

#[derive(Clone)]
pub struct EngineEntry {
    pub info: EngineInfo,
    /// Among the shipped engines, followed by the registered ones.
    position: usize,
    is_shipped: bool,
}

impl EngineEntry {
    /// Whether it is one of the library's engines of these names, and so takes their settings.
    pub fn is_among(&self, names: &[&str]) -> bool {
        self.is_shipped && names.contains(&&*self.info.name)
    }
}

/// Every engine. A registered one hides a shipped one of its name, which may be the newer.
pub fn describe_all(registered: &impl EngineList) -> Vec<EngineEntry> {
    let mut all: Vec<EngineEntry> = Vec::new();
    Shipped::default().each(&mut all);
    all.iter_mut().for_each(|engine| engine.is_shipped = true);
    let shipped = all.len();
    registered.each(&mut all);
    let own = all.split_off(shipped);
    all.retain(|engine| named(&own, &engine.info.name).is_none());
    [all, own].concat()
}

fn named<'a>(all: &'a [EngineEntry], name: &str) -> Option<&'a EngineEntry> {
    all.iter()
        .find(|engine| spelling::same_name(&engine.info.name, name))
}

/// The engine called `name`.
pub fn find<'a>(all: &'a [EngineEntry], name: &str) -> Result<&'a EngineEntry, Failure> {
    let spelt = name.trim().replace('*', "star");
    let alias = ALIASES
        .iter()
        .find(|(alias, _)| spelling::same_name(alias, &spelt));
    let found = named(all, name).or_else(|| named(all, &spelt));
    found.or_else(|| named(all, alias?.1)).ok_or_else(|| {
        if let Some(needs) = NO_CLUSTER.filter(|_| spelling::same_name("cluster-bfs", name)) {
            return Failure::usage("this build has no `cluster-bfs`", format!("it {needs}"));
        }
        let names: Vec<_> = all.iter().map(|engine| engine.info.name.as_str()).collect();
        Failure::usage(
            format!("unknown engine {}", spelling::quoted(name)),
            spelling::suggest(&spelt, &names),
        )
    })
}

/// An engine with its settings.
#[derive(Clone)]
pub struct ChosenEngine {
    /// How it was asked for, such as `astar:2`.
    pub label: String,
    pub entry: EngineEntry,
    pub shipped: Shipped,
}

impl ChosenEngine {
    #[inline(never)]
    pub fn for_puzzle<'a, P: Puzzle>(&'a self, own: &'a impl EngineList) -> &'a dyn DynEngine<P> {
        let mut all: Vec<&dyn DynEngine<P>> = Vec::new();
        self.shipped.each(&mut all);
        own.each(&mut all);
        all[self.entry.position]
    }
}
