//! The engines on offer, the settings that each takes, and choosing among them by name.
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
        visitor.visit(&Auto, &[]);
        visitor.visit(&Bfs, &[]);
        visitor.visit(&Bidirectional, &[]);
        visitor.visit(&Ida, &[]);
        match &self.weighted {
            Some(weighted) => visitor.visit(weighted, &[Setting::Weight]),
            None => visitor.visit(&AStar, &[Setting::Weight]),
        }
        visitor.visit(&Bae, &[]);
        visitor.visit(&Dijkstra, &[]);
        visitor.visit(&Iddfs, &[]);
        visitor.visit(&Dfs, &[]);
        visitor.visit(&Greedy, &[]);
        visitor.visit(&self.beam, &[Setting::Width]);
        visitor.visit(&Anytime, &[]);
        visitor.visit(&self.disk, &[Setting::WorkDir]);
        #[cfg(feature = "cluster")]
        visitor.visit(&self.cluster, &[Setting::WorkDir, Setting::Processes]);
        visitor.visit(&PathfindingBfs, &[]);
        visitor.visit(&PathfindingBidirectional, &[]);
        visitor.visit(&PathfindingIda, &[]);
        visitor.visit(&PathfindingAStar, &[]);
    }
}

/// Other names that people type. A `*` has already become `star`.
const ALIASES: [(&str, &str); 2] = [("idastar", "ida"), ("ucs", "dijkstra")];

/// The engines that `compare` runs only when they are named. `auto` repeats one of the others, and
/// the rest are slow by design, need a disk, or may never end in an infinite space.
const ONLY_BY_NAME: [&str; 8] = [
    "auto",
    "dijkstra",
    "iddfs",
    "dfs",
    "greedy",
    "anytime",
    "disk-bfs",
    "cluster-bfs",
];

/// The engines that this build lacks, and what each needs.
pub const LEFT_OUT: &[(&str, &str)] = &[
    #[cfg(not(feature = "cluster"))]
    (
        "cluster-bfs",
        "packing, and a build with `--features cluster`",
    ),
];

/// An option that only some engines take.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Setting {
    Weight,
    Width,
    WorkDir,
    /// `--processes`, `--hosts` and their kin.
    Processes,
}

/// The engines that a [`Program`](crate::cli::Program) has registered.
pub trait EngineList: 'static {
    /// Shows each to `visitor`, in order.
    fn each<'a>(&'a self, visitor: &mut impl Visitor<'a>);
}

pub trait Visitor<'a> {
    fn visit<E: Engine>(&mut self, engine: &'a E, settings: &'static [Setting]);
}

impl EngineList for () {
    fn each<'a>(&'a self, _: &mut impl Visitor<'a>) {}
}

impl<Rest: EngineList, Last: Engine + 'static> EngineList for (Rest, Last) {
    fn each<'a>(&'a self, visitor: &mut impl Visitor<'a>) {
        self.0.each(visitor);
        visitor.visit(&self.1, &[]);
    }
}

#[derive(Clone)]
pub struct EngineEntry {
    pub info: EngineInfo,
    pub is_compared_by_default: bool,
    settings: &'static [Setting],
    /// Among the shipped engines, followed by the registered ones.
    position: usize,
}

impl EngineEntry {
    pub fn takes(&self, setting: Setting) -> bool {
        self.settings.contains(&setting)
    }
}

impl<'a> Visitor<'a> for Vec<EngineEntry> {
    fn visit<E: Engine>(&mut self, engine: &'a E, settings: &'static [Setting]) {
        let (info, position) = (engine.info(), self.len());
        self.push(EngineEntry {
            info,
            is_compared_by_default: true,
            settings,
            position,
        });
    }
}

/// Every engine. A registered one hides a shipped one of its name, which may be the newer.
pub fn describe_all(registered: &impl EngineList) -> Vec<EngineEntry> {
    let mut all: Vec<EngineEntry> = Vec::new();
    Shipped::default().each(&mut all);
    let shipped = all.len();
    registered.each(&mut all);
    let own = all.split_off(shipped);
    all.retain(|engine| named(&own, &engine.info.name).is_none());
    for engine in &mut all {
        engine.is_compared_by_default = !ONLY_BY_NAME.contains(&&*engine.info.name);
    }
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
        if let Some((name, needs)) = LEFT_OUT.iter().find(|it| spelling::same_name(it.0, name)) {
            return Failure::usage(
                format!("this build has no `{name}`"),
                format!("it needs {needs}"),
            );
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
    pub fn for_puzzle<'a, P: Puzzle>(
        &'a self,
        registered: &'a impl EngineList,
    ) -> &'a dyn DynEngine<P> {
        let mut picker = Picker {
            to_skip: self.entry.position,
            engine: &Auto,
        };
        self.shipped.each(&mut picker);
        registered.each(&mut picker);
        picker.engine
    }
}

struct Picker<'a, P: Puzzle> {
    to_skip: usize,
    engine: &'a dyn DynEngine<P>,
}

impl<'a, P: Puzzle> Visitor<'a> for Picker<'a, P> {
    fn visit<E: Engine>(&mut self, engine: &'a E, _: &'static [Setting]) {
        if self.to_skip == 0 {
            self.engine = engine;
        }
        self.to_skip = self.to_skip.wrapping_sub(1);
    }
}
