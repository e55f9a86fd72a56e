//! The engines on offer: choosing among them, and speaking up about options that they would ignore.
//!
//! An engine's methods are generic, so engines cannot share a `Vec` until the puzzle's type is
//! known. Until then they are a list of types, and a choice is a position in that list.

use std::path::Path;

use super::arguments::{EngineSettings, quantities};
use super::exit::Failure;
use super::output::note;
use crate::config::spelling::{quoted, same_name, suggest};
use crate::engines::{
    AStar, Anytime, Auto, Bae, Beam, Bfs, Bidirectional, Dfs, Dijkstra, DiskBfs, Greedy, Ida,
    Iddfs, PathfindingAStar, PathfindingBfs, PathfindingBidirectional, PathfindingIda,
    WeightedAStar,
};
use crate::puzzle::Puzzle;
use crate::run::{DynEngine, Engine, EngineInfo, HeuristicChoice, Stats};
use crate::search::Search;

pub const CLUSTER: &str = "cluster-bfs";
pub const ON_DISK: &[&str] = &["disk-bfs", CLUSTER];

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
pub const NO_CLUSTER: &str = "needs packing, and a build with `--features cluster`";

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
            label: engine.info().name,
            info: engine.info(),
            position: self.len(),
            is_shipped: true,
            shipped: Shipped::default(),
        });
    }
}

/// An engine with its settings.
#[derive(Clone)]
pub struct EngineEntry {
    /// Its name, or how it was asked for, such as `astar:2`.
    pub label: String,
    pub info: EngineInfo,
    /// Among the shipped engines, or else among the registered ones.
    position: usize,
    is_shipped: bool,
    pub shipped: Shipped,
}

impl EngineEntry {
    /// Whether it is one of the library's engines of these names, and so takes their settings.
    pub fn is_among(&self, names: &[&str]) -> bool {
        self.is_shipped && names.contains(&&*self.info.name)
    }

    #[inline(never)]
    pub fn for_puzzle<'a, P: Puzzle>(&'a self, own: &'a impl EngineList) -> &'a dyn DynEngine<P> {
        let mut all: Vec<&dyn DynEngine<P>> = Vec::new();
        match self.is_shipped {
            true => self.shipped.each(&mut all),
            false => own.each(&mut all),
        }
        all[self.position]
    }
}

/// Every engine. A registered one hides a shipped one of its name, which may be the newer.
pub fn describe_all(registered: &impl EngineList) -> Vec<EngineEntry> {
    let (mut all, mut own) = (Vec::<EngineEntry>::new(), Vec::<EngineEntry>::new());
    Shipped::default().each(&mut all);
    registered.each(&mut own);
    own.iter_mut().for_each(|engine| engine.is_shipped = false);
    all.retain(|engine| named(&own, &engine.label).is_none());
    [all, own].concat()
}

pub fn labels(engines: &[EngineEntry]) -> Vec<&str> {
    engines.iter().map(|engine| &*engine.label).collect()
}

/// Whether any of `engines` is one of the library's with these `names`.
pub fn include(engines: &[EngineEntry], names: &[&str]) -> bool {
    engines.iter().any(|engine| engine.is_among(names))
}

fn named<'a>(all: &'a [EngineEntry], name: &str) -> Option<&'a EngineEntry> {
    all.iter().find(|engine| same_name(&engine.label, name))
}

fn find<'a>(all: &'a [EngineEntry], name: &str) -> Result<&'a EngineEntry, Failure> {
    let spelt = name.trim().replace('*', "star");
    let alias = ALIASES.iter().find(|(alias, _)| same_name(alias, &spelt));
    let found = named(all, name).or_else(|| named(all, &spelt));
    found.or_else(|| named(all, alias?.1)).ok_or_else(|| {
        if same_name(CLUSTER, name) {
            return Failure::usage(
                "this build has no `cluster-bfs`",
                format!("it {NO_CLUSTER}"),
            );
        }
        let cause = format!("unknown engine {}", quoted(name));
        Failure::usage(cause, suggest(&spelt, &labels(all)))
    })
}

/// The engines that `labels` name, each once.
pub fn choose(
    all: &[EngineEntry],
    labels: &[&str],
    settings: &EngineSettings,
) -> Result<Vec<EngineEntry>, Failure> {
    let mut engines: Vec<EngineEntry> = Vec::new();
    for label in labels.iter().map(|label| label.trim()) {
        if engines.iter().all(|engine| engine.label != label) {
            engines.push(read_label(all, label, settings)?);
        }
    }
    // These change the answer, so a note would not be enough.
    for (option, is_given, taker) in [
        ("--weight", settings.weight.is_some(), "astar"),
        ("--width", settings.width.is_some(), "beam"),
        ("--processes", settings.processes.is_some(), CLUSTER),
        ("--hosts", settings.hosts.is_some(), CLUSTER),
        ("--peer-timeout", settings.peer_timeout.is_some(), CLUSTER),
    ] {
        if is_given && !include(&engines, &[taker]) {
            find(all, taker).map_err(|lack| lack.about(quoted(option)))?;
            let cause = format!("`{option}` needs `--engine {taker}`");
            return Err(Failure::usage(cause, "add that, or leave the option out"));
        }
    }
    if settings.work_dir.is_some() && !include(&engines, ON_DISK) {
        note("`--work-dir` is ignored: it is only for `disk-bfs` or `cluster-bfs`");
    }
    Ok(engines)
}

/// Reads a name, which may have a weight or a width after a colon.
fn read_label(
    all: &[EngineEntry],
    label: &str,
    settings: &EngineSettings,
) -> Result<EngineEntry, Failure> {
    let parts = label.split_once(':').filter(|_| find(all, label).is_err());
    let mut engine = find(all, parts.map_or(label, |(name, _)| name))?.clone();
    engine.label = label.to_owned();
    engine.shipped.weighted = settings.weight.map(WeightedAStar::new).transpose()?;
    engine.shipped.beam = settings.width.map(Beam::new).unwrap_or_default();
    let refuse = |mend: String| Failure::usage(format!("cannot set {}", quoted(label)), mend);
    match parts {
        Some((name, weight)) if engine.is_among(&["astar"]) => {
            let mend = format!("write a weight, as in `{name}:1.5`");
            let weight = weight.trim().parse().map_err(|_| refuse(mend))?;
            engine.shipped.weighted = Some(WeightedAStar::new(weight)?);
        }
        Some((_, width)) if engine.is_among(&["beam"]) => {
            let width = quantities::positive(width).map_err(|why| format!("for a width, {why}"));
            engine.shipped.beam = Beam::new(width.map_err(refuse)?);
        }
        Some((name, _)) => {
            let mend = format!("`{name}` has no weight or width, so leave out the colon");
            return Err(refuse(mend));
        }
        None => {}
    }
    Ok(engine)
}

/// Notes the options about heuristics that will have no effect.
pub fn note_idle_heuristics(engines: &[EngineEntry], choices: &[HeuristicChoice], search: &Search) {
    let is_guided = engines.iter().any(|it| it.info.uses_heuristic);
    if !is_guided && !choices.is_empty() {
        let labels = labels(engines).join("` or `");
        let why = format!("no heuristic is used by `{labels}`");
        note(&format!("`--heuristic` is ignored: {why}"));
    }
    let may_be_tables = |it: &_| matches!(it, HeuristicChoice::Auto | HeuristicChoice::Tables);
    let may_use_tables = is_guided && (choices.is_empty() || choices.iter().any(may_be_tables));
    if search.tables.memory.is_some() && !may_use_tables {
        note("`--table-memory` is ignored: no pattern database will be used");
    }
}

/// Sets up the engines that keep an instance on disk, in `folder` if there is one. `identity` gives
/// a text that differs whenever the instance does, and the one that it has with no settings.
pub fn set_up_disks(
    engines: &mut [EngineEntry],
    folder: Option<&Path>,
    identity: &dyn Fn() -> [String; 2],
) {
    let on_disk = Vec::from_iter(engines.iter_mut().filter(|it| it.is_among(ON_DISK)));
    let is_shared = on_disk.len() > 1;
    for EngineEntry { info, shipped, .. } in on_disk {
        // A work folder is for one engine, so several get folders inside it.
        let folder = folder.map(|folder| match is_shared {
            true => folder.join(&info.name),
            false => folder.to_owned(),
        });
        // A setting may only restore what was the default when the folder was made.
        let [identity, unset] = identity();
        let mut disk = DiskBfs::new().identity(&identity);
        disk.identity.former = (unset != identity).then(|| unset.into());
        shipped.disk = folder.iter().fold(disk, DiskBfs::work_dir);
        #[cfg(feature = "cluster")]
        {
            let mut cluster = shipped.cluster.clone();
            cluster.identity = shipped.disk.identity.clone();
            shipped.cluster = folder.iter().fold(cluster, |it, dir| it.work_dir(dir));
        }
    }
}

/// Names the next steps after `ran`, the engine that did the work, ran out of memory on a puzzle
/// that `offers` these capabilities. There are `stats` if it was solving.
pub fn suggest_after_memory(offers: &[&str], ran: &str, stats: Option<&Stats>) {
    // Where each expansion finds barely one new state, many paths meet, and `ida` walks them all.
    let is_tree_like = stats.is_some_and(|stats| stats.stored / 5 > stats.expanded / 4);
    let is_two_way = stats.is_some() && offers.contains(&"predecessors");
    let has_bytes = offers.contains(&"packing") || offers.contains(&"compact");
    let can_pack = has_bytes && !ON_DISK.contains(&ran);
    let mut steps = String::new();
    for (helps, engine, why) in [
        (is_tree_like, "ida", "needs little"),
        (is_two_way, "bidirectional", "searches from both ends"),
        (can_pack, "disk-bfs --work-dir DIR", "keeps states on disk"),
    ] {
        if helps && engine != ran {
            steps += &format!("`--engine {engine}`, which {why}; or ");
        }
    }
    steps += "a higher `--memory-limit`";
    note(&format!("`{ran}` ran out of memory; try {steps}"));
}
