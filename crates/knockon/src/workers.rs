//! Where the servers run operations: off the async threads, a few at a time.

use std::sync::Arc;

use knockon_engine::registry::{Effect, Operation};
use knockon_engine::{Error, Result};
use knockon_model::Progress;
use tokio::sync::Semaphore;

/// Each operation holds a graph of its own and is parallel inside, so more would only cost memory.
const AT_ONCE: usize = 4;
/// Counts cancelled work too, which has lost its turn but may take a while to stop.
const THREADS_PER_LANE: usize = 2 * AT_ONCE;
const LANES: usize = 3;
pub const THREADS: usize = LANES * THREADS_PER_LANE;

static TURNS: [Semaphore; LANES] = [const { Semaphore::const_new(AT_ONCE) }; LANES];
static RUNNING: [Semaphore; LANES] = [const { Semaphore::const_new(THREADS_PER_LANE) }; LANES];

/// Work waits only for work of its own lane.
#[derive(Clone, Copy)]
pub enum Lane {
    /// Reads the history at most.
    Light,
    /// Takes as long as the project is large.
    Project,
    /// Waits minutes for a model.
    Model,
}

impl Lane {
    pub fn of(operation: &Operation) -> Self {
        match operation.effect {
            Effect::Generates => Self::Model,
            _ if operation.is_light => Self::Light,
            _ => Self::Project,
        }
    }
}

/// Work whose caller leaves is cancelled, or never started. A panic becomes an error.
pub async fn run<T: Send + 'static>(
    lane: Lane,
    progress: Arc<Progress>,
    work: impl FnOnce(&Progress) -> Result<T> + Send + 'static,
) -> Result<T> {
    progress.begin("Waiting for other calls", 0);
    let _turn = TURNS[lane as usize].acquire().await;
    let running = RUNNING[lane as usize].acquire().await;
    progress.begin("Working", 0);
    let _caller = CancelOnDrop(progress.clone());
    let done = tokio::task::spawn_blocking(move || {
        let _running = running;
        work(&progress)
    });
    let (message, help) = ("knockon met a fault of its own", "report it, with the server's log");
    done.await.unwrap_or_else(|_| Err(Error::new("INTERNAL_SERVER_ERROR", message, help)))
}

struct CancelOnDrop(Arc<Progress>);

impl Drop for CancelOnDrop {
    fn drop(&mut self) {
        self.0.cancel();
    }
}

#[cfg(test)]
mod tests {
    use std::sync::atomic::{AtomicUsize, Ordering::SeqCst};
    use std::time::Duration;

    use super::*;

    async fn run<T: Send + 'static>(work: fn() -> Result<T>) -> Result<T> {
        super::run(Lane::Project, Arc::default(), move |_| work()).await
    }

    #[tokio::test]
    async fn a_panic_is_an_error_and_gives_its_turn_back() {
        for _ in 0..=AT_ONCE {
            let error = run::<()>(|| panic!("on purpose")).await.unwrap_err();
            assert_eq!(error.code, "INTERNAL_SERVER_ERROR");
        }
        assert_eq!(run(|| Ok(1)).await.unwrap(), 1);
    }

    #[tokio::test]
    async fn only_a_few_run_at_once() {
        static AT_WORK: AtomicUsize = AtomicUsize::new(0);
        let count = || {
            AT_WORK.fetch_add(1, SeqCst);
            std::thread::sleep(Duration::from_millis(2));
            Ok(AT_WORK.fetch_sub(1, SeqCst))
        };
        for seen in futures_util::future::join_all((0..64).map(|_| run(count))).await {
            assert!(seen.unwrap() <= AT_ONCE);
        }
    }
}
