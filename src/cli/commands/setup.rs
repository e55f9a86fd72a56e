//! Choosing engines from the options, and speaking up about any option that they would ignore.

use std::path::PathBuf;

use crate::cli::arguments::{Limits, Tuning};
use crate::cli::batch::Job;
use crate::cli::engines::{self, CLUSTER, DISK, Lineup, Shipped};
use crate::cli::exit::Failure;
use crate::cli::output::messages::note;
use crate::cli::registry::Registry;
use crate::engines::{Beam, DiskBfs, WeightedAStar};
use crate::run::{EngineInfo, HeuristicChoice};

/// The engines that a command will run.
pub struct Setup<'a> {
    lineup: Lineup,
    tuning: &'a Tuning,
    pub engines: Vec<&'a EngineInfo>,
}

impl<'a> Setup<'a> {
    pub fn new(
        registry: &'a Registry,
        names: &[impl AsRef<str>],
        tuning: &'a Tuning,
    ) -> Result<Self, Failure> {
        let mut chosen = Vec::new();
        for name in names {
            let position = engines::position(&registry.engines, name.as_ref())?;
            if !chosen.contains(&position) {
                chosen.push(position);
            }
        }
        let shipped = Shipped {
            weighted: tuning.weight.map(WeightedAStar::new).transpose()?,
            beam: tuning.width.map(Beam::new).unwrap_or_default(),
            ..Shipped::default()
        };
        let engines = chosen
            .iter()
            .map(|&position| &registry.engines[position])
            .collect();
        let setup = Self {
            lineup: Lineup { shipped, chosen },
            tuning,
            engines,
        };
        // These two change the answer, so a note would not be enough.
        for (option, is_given, engine) in [
            ("--weight", tuning.weight.is_some(), "astar"),
            ("--width", tuning.width.is_some(), "beam"),
        ] {
            if is_given && !setup.includes(engine) {
                return Err(Failure::usage(
                    format!("`{option}` is only for the engine `{engine}`"),
                    format!("add `--engine {engine}`, or leave the option out"),
                ));
            }
        }
        if tuning.work_dir.is_some() && !setup.includes(DISK) && !setup.includes(CLUSTER) {
            note(&format!(
                "`--work-dir` is ignored: only `{DISK}` and `{CLUSTER}` use it"
            ));
        }
        Ok(setup)
    }

    pub fn includes(&self, name: &str) -> bool {
        self.engines.iter().any(|engine| engine.name == name)
    }

    /// Notes the options about heuristics that will have no effect.
    pub fn note_idle_heuristics(&self, choices: &[HeuristicChoice], limits: &Limits) {
        let is_guided = self.engines.iter().any(|engine| engine.uses_heuristic);
        if !is_guided && !choices.is_empty() {
            let names: Vec<_> = self
                .engines
                .iter()
                .map(|engine| engine.name.as_str())
                .collect();
            note(&format!(
                "`--heuristic` is ignored: no heuristic is used by `{}`",
                names.join("` or `")
            ));
        }
        let may_be_tables = |choice: &HeuristicChoice| {
            matches!(choice, HeuristicChoice::Auto | HeuristicChoice::Tables)
        };
        if limits.table_memory.is_some()
            && !(is_guided && (choices.is_empty() || choices.iter().any(may_be_tables)))
        {
            note("`--table-memory` is ignored: no pattern database will be used");
        }
    }

    /// The engines, set up for one instance.
    pub fn lineup(&self, job: &Job<'_>) -> Lineup {
        let mut lineup = self.lineup.clone();
        if self.includes(DISK) {
            let disk = DiskBfs::new().identity(job.identity());
            lineup.shipped.disk = self
                .work_dir(job, DISK)
                .into_iter()
                .fold(disk, DiskBfs::work_dir);
        }
        #[cfg(feature = "cluster")]
        if self.includes(CLUSTER) {
            let cluster = job.team.engine().identity(job.identity());
            lineup.shipped.cluster = self
                .work_dir(job, CLUSTER)
                .into_iter()
                .fold(cluster, |cluster, folder| cluster.work_dir(folder));
        }
        lineup
    }

    /// A work folder holds one instance for one engine, so any others get folders inside it.
    fn work_dir(&self, job: &Job<'_>, engine: &str) -> Option<PathBuf> {
        let mut folder = self.tuning.work_dir.clone()?;
        folder.extend(
            job.file_number
                .map(|file| format!("file-{file}-instance-{}", job.heading.instance)),
        );
        folder.extend((self.includes(DISK) && self.includes(CLUSTER)).then_some(engine));
        Some(folder)
    }
}

/// Names the next step after `engine` ran out of memory.
pub fn suggest_after_memory(job: &Job<'_>, engine: &str, is_solving: bool) {
    let mut steps = Vec::new();
    if is_solving && engine != "ida" {
        steps.push("`--engine ida`, which needs little".to_owned());
    }
    if ![DISK, CLUSTER].contains(&engine) {
        let caveat = if job.subject.offers().contains(&("packing", true)) {
            ""
        } else {
            ", once the puzzle offers packing"
        };
        steps.push(format!(
            "`--engine {DISK} --work-dir DIR`, which keeps states on disk{caveat}"
        ));
    }
    steps.push("a higher `--memory-limit`".to_owned());
    note(&format!(
        "`{engine}` ran out of memory; try {}",
        steps.join("; or ")
    ));
}
