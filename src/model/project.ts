/** The marks by which a project is known again. Outside git it has only a root. */
export interface ProjectMarks {
  /** The main working tree, or the working folder. */
  root: string;
  /** Identifies the git folder on its disk, and so survives a move or a rename. */
  gitFolder: string | null;
  /** Host and path of the remote, with no protocol or credentials. */
  remote: string | null;
  firstCommit: string | null;
}

export interface ProjectRecord extends ProjectMarks {
  id: string;
}

export interface KnownProject extends ProjectRecord {
  /** Only another machine has met it, so its root says nothing about the folders here. */
  isElsewhere?: true;
}
