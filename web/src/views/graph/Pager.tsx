interface Props {
  offset: number;
  size: number;
  total: number;
  onChange: (offset: number) => void;
}

export function Pager({ offset, size, total, onChange }: Props) {
  if (total <= size && offset === 0) return total === 0 ? <p className="muted">There is none.</p> : null;
  const [first, last, all] = [offset + 1, offset + size, total].map((it) => Math.min(it, total).toLocaleString("en"));
  return (
    <div className="row">
      <button data-repeats disabled={offset === 0} onClick={() => onChange(Math.max(offset - size, 0))}>
        Previous
      </button>
      <button data-repeats disabled={offset + size >= total} onClick={() => onChange(offset + size)}>
        Next
      </button>
      <span className="muted">
        {first}–{last} of {all}
      </span>
    </div>
  );
}
