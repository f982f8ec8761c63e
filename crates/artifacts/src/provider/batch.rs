//! Sends many requests, a few at a time.

use std::cell::RefCell;
use std::time::Duration;

use futures_util::future::join_all;
use knockon_model::Progress;
use tokio::sync::Semaphore;

use super::{Fault, Provider, ProviderError, Reply, Request};

/// Shared by all callers, since a rate limit is the key's and not one call's. A request keeps its
/// turn while it backs off, so that a limited service gets no others in its place.
static TURNS: Semaphore = Semaphore::const_new(4);

const CANCEL_POLL: Duration = Duration::from_millis(50);

impl Provider {
    /// One result for each request, in their order. It blocks, so async code calls it from a
    /// blocking thread.
    ///
    /// Each request that ends advances `progress` by a step of the caller's stage. Cancelling
    /// drops those in flight, and keeps the answers that have come.
    pub fn ask_all(
        &self,
        requests: &[Request],
        progress: &Progress,
    ) -> Vec<Result<Reply, ProviderError>> {
        self.run(requests, progress).unwrap_or_else(|error| vec![Err(error); requests.len()])
    }

    fn run(
        &self,
        requests: &[Request],
        progress: &Progress,
    ) -> Result<Vec<Result<Reply, ProviderError>>, ProviderError> {
        self.ready()?;
        let client = self.client().map_err(|raw| self.error(raw))?;
        let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build();
        let runtime =
            runtime.map_err(|cause| self.error(Fault::Setting.saying(cause.to_string())))?;

        let cancelled = self.error(Fault::Cancelled.into());
        let results = RefCell::new(vec![Err(cancelled); requests.len()]);
        // With a bad key or no network, a hundred targets should not fail one after another.
        let hopeless: RefCell<Vec<(&str, ProviderError)>> = RefCell::default();
        let asks = requests.iter().enumerate().map(async |(at, request)| {
            let _turn = TURNS.acquire().await;
            if progress.is_cancelled() {
                return;
            }
            let known =
                hopeless.borrow().iter().find(|(model, _)| *model == request.model).cloned();
            let result = match known {
                Some((_, error)) => Err(error),
                None => self.ask(&client, request).await.map_err(|raw| {
                    let (fault, error) = (raw.fault, self.error(raw));
                    if fault.is_general() {
                        hopeless.borrow_mut().push((&request.model, error.clone()));
                    }
                    error
                }),
            };
            results.borrow_mut()[at] = result;
            progress.advance(1);
        });
        runtime.block_on(async {
            tokio::select! {
                _ = join_all(asks) => {}
                () = cancellation(progress) => {}
            }
        });
        // Dropping it would wait for a name lookup that hangs.
        runtime.shutdown_background();
        Ok(results.into_inner())
    }
}

async fn cancellation(progress: &Progress) {
    while !progress.is_cancelled() {
        tokio::time::sleep(CANCEL_POLL).await;
    }
}
