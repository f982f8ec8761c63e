//! From targets to saved documents: one request for each, and no failure spoils another.

use knockon_artifacts::prompt::{Draft, Order, tokens};
use knockon_artifacts::provider::{Provider, Reply, Request};
use knockon_artifacts::{ArtifactType, Document, Entry, Origin, Recipe};
use knockon_model::{Files, RepoPath};

use super::context::Context;
use super::facts::Facts;
use super::{GenerateOptions, Generated, Sources, UnsentRequest, check_is_outside_tree};
use crate::{Call, Error, Result};

/// What is wanted for one target.
pub(super) struct Job {
    pub target: RepoPath,
    pub order: Order,
    pub options: GenerateOptions,
    /// The model that this call names, which wins over `KNOCKON_MODEL`.
    pub model: Option<String>,
    /// The artifacts whose places the documents take, each with its type.
    pub replaces: Vec<(String, RepoPath)>,
}

/// `earlier` is the tree as it was when the call began.
pub(super) fn run(
    call: Call<'_>,
    provider: &Provider,
    jobs: &[Job],
    earlier: &[Entry],
    is_dry: bool,
    mut answer: Generated,
) -> Result<Generated> {
    if !is_dry {
        provider.ready()?;
    }
    let mut facts = Facts::gather(call)?;
    answer.warnings.append(&mut facts.warnings);
    call.progress.begin("Reading the sources", jobs.len() as u64);
    let (mut requests, mut asked) = (Vec::new(), Vec::new());
    for job in jobs {
        if call.progress.is_cancelled() {
            let help = "nothing was sent or written; ask again to go on";
            return Err(Error::new("CANCELLED", "the generation was cancelled", help));
        }
        match job.prepare(call, provider, &facts, &mut answer) {
            Ok((request, origin)) => {
                requests.push(request);
                asked.push((job, origin));
            }
            Err(error) => answer.fail(&job.target, error),
        }
        call.progress.advance(1);
    }
    answer.model = requests.first().map(|request| request.model.clone());
    if is_dry {
        let unsent = asked.iter().zip(requests).map(|((job, _), it)| job.unsent(provider, it));
        answer.requests = unsent.collect();
        return answer.finish();
    }

    call.progress.begin("Waiting for the model", requests.len() as u64);
    let replies = provider.ask_all(&requests, call.progress);
    // The project may have changed meanwhile, and the states are to say so. If it can no longer
    // be walked, that is no reason to lose answers that were paid for.
    let now = call.checkout().ok();
    let files: &dyn Files = now.as_ref().map_or(&*facts.snapshot.files, |now| now);
    call.progress.begin("Saving", asked.len() as u64);
    for ((job, origin), reply) in asked.into_iter().zip(replies) {
        let saved = reply.map_err(Error::from).and_then(|reply| {
            answer.usage += reply.usage;
            let (summary, documents) = job.documents(provider, &reply, &origin)?;
            let tree =
                call.artifact_tree(files.settings()).resolving(job.options.conflict_strategy);
            let writer = call.lock_artifacts(&tree)?.unless_changed_since(earlier);
            let changes = writer.save(&documents)?;
            answer.add(changes, &Sources::new(call, files));
            answer.summary = format!("{}\n{summary}", answer.summary).trim().to_owned();
            answer.model = Some(reply.model);
            Ok(())
        });
        if let Err(error) = saved {
            answer.fail(&job.target, error);
        }
        call.progress.advance(1);
    }
    answer.finish()
}

impl Job {
    fn prepare(
        &self,
        call: Call<'_>,
        provider: &Provider,
        facts: &Facts,
        answer: &mut Generated,
    ) -> Result<(Request, Origin)> {
        let (files, options) = (&*facts.snapshot.files, &self.options);
        let settings = &files.settings().artifacts;
        let configured = options.model.as_deref().or(settings.model.as_deref());
        let model = provider.model(self.model.as_deref(), configured)?;
        check_is_outside_tree(&self.target, files.settings())?;
        let context = Context::of(call, facts, &self.target, &options.limits(settings)?)?;
        let most = settings.max_output_tokens.and_then(|most| u32::try_from(most).ok());
        let request = Request {
            system: self.order.system(),
            input: self.order.input(&context.text),
            schema: self.order.schema(),
            model,
            temperature: options.temperature.or(settings.temperature),
            max_output_tokens: options.max_output_tokens.or(most),
        };
        answer.files_used.extend(context.used.iter().map(|(path, _)| path.clone()));
        answer.files_left_out.extend(context.left_out);
        answer.warnings.extend(context.warnings);
        let origin = Origin {
            sources: context.used.into_iter().collect(),
            listing_hash: Sources::new(call, files).listing_hash(&self.target),
            ..Origin::default()
        };
        Ok((request, origin))
    }

    fn unsent(&self, provider: &Provider, request: Request) -> UnsentRequest {
        UnsentRequest {
            path: self.target.clone(),
            url: provider.address(),
            estimated_tokens: tokens(&request.system) + tokens(&request.input),
            body: provider.body(&request),
            texts: [request.system, request.input],
        }
    }

    /// With the model's summary of them, on one line.
    fn documents(
        &self,
        provider: &Provider,
        reply: &Reply,
        origin: &Origin,
    ) -> Result<(String, Vec<Document>)> {
        let drafts = self.order.read(&reply.text)?;
        let recipe = Recipe {
            model: reply.model.clone(),
            prompt: self.order.prompt.clone(),
            options: self.options.recorded(provider.name()),
        };
        let mut documents = Vec::new();
        for Draft { kind, content } in drafts.documents {
            let document = Document {
                source: self.target.clone(),
                kind: ArtifactType::parse(&kind)?,
                format: self.order.format,
                content,
                origin: origin.clone(),
                recipe: Some(recipe.clone()),
                replaces: None,
            };
            if self.replaces.is_empty() {
                documents.push(document);
            } else {
                let places = self.replaces.iter().filter(|(old, _)| *old == kind);
                let at =
                    |path: &RepoPath| Document { replaces: Some(path.clone()), ..document.clone() };
                documents.extend(places.map(|(_, path)| at(path)));
            }
        }
        Ok((drafts.summary.split_whitespace().collect::<Vec<_>>().join(" "), documents))
    }
}
