//! Chooses which of a client's files gets the entry.

use std::path::{Path, PathBuf};

use super::file::ConfigFile;
use super::{Destination, NAME, Request, entry, splice};
use crate::Scope;
use crate::clients::{Client, File, Format, PROJECT, Places};

/// The file that has the entry already, or else the usual one of the installed edition.
pub fn of(client: &Client, request: &Request) -> Result<Destination, String> {
    let places = request.places;
    let has_project_file = client.files.iter().any(|file| file.place.scope() == Scope::Project);
    let scope = if has_project_file && !request.user { Scope::Project } else { Scope::User };
    let is_read = |file: &&File| {
        file.place.scope() == scope
            && file.place.systems.contains(&places.os)
            && file.superseded_by.is_none_or(|sign| places.existing(&sign).is_empty())
    };
    let files: Vec<_> = client.files.iter().filter(is_read).collect();
    let mut existing: Vec<_> = (files.iter())
        .flat_map(|file| places.existing(&file.place).into_iter().map(|it| destination(it, file)))
        .collect();
    let fence = (scope == Scope::Project).then(|| Path::new(request.root));
    if let Some(at) = existing.iter().position(|to| has_entry(to, fence)) {
        return Ok(existing.swap_remove(at));
    }
    let usual = beside_marker(client, &files, places)
        .or_else(|| files.iter().find_map(|file| Some(destination(fresh(file, places)?, file))))
        .ok_or("there is no home folder to find its file in; set HOME")?;
    if usual.path.exists() {
        return Ok(usual);
    }
    // Continue stops reading its older file once the newer one is there.
    if client.spelling.listed && scope == Scope::User && usual.path.with_extension("json").exists()
    {
        return Err("a new config.yaml would hide your config.json; leave out --user".to_owned());
    }
    let commented = usual.path.with_extension("jsonc");
    Ok(existing.into_iter().find(|to| to.path == commented).unwrap_or(usual))
}

fn destination(path: PathBuf, file: &File) -> Destination {
    let keys = file.keys.iter().copied().filter(|key| !key.contains(&PROJECT)).collect();
    let format = Format::of(&path).unwrap_or(Format::Json);
    Destination { path, scope: file.place.scope(), format, keys }
}

fn has_entry(to: &Destination, fence: Option<&Path>) -> bool {
    let document =
        ConfigFile::at(&to.path, fence).and_then(|it| splice::parse(&it.text, to.format));
    document.is_ok_and(|document| to.keys.iter().any(|key| entry::find(&document, key).is_some()))
}

/// A client has several folders, one for each edition or fork. A marker shows which is in use.
fn beside_marker(client: &Client, files: &[&File], places: &Places) -> Option<Destination> {
    client.markers.iter().find_map(|marker| {
        let folder = places.existing(marker).into_iter().next()?;
        files.iter().filter(|file| file.place.base == marker.base).find_map(|file| {
            let rest = Path::new(file.place.path).strip_prefix(marker.path).ok()?;
            Some(destination(folder.iter().chain(rest).collect(), file))
        })
    })
}

/// Where the client reads any file of a folder, knockon gets one of its own.
fn fresh(file: &File, places: &Places) -> Option<PathBuf> {
    places.path(&file.place).or_else(|| {
        let project = places.project.as_ref().filter(|_| file.place.scope() == Scope::Project)?;
        Some(project.join(file.place.path.replace('*', NAME)))
    })
}
