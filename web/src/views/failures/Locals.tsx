import styles from "./Failure.module.css";

export function Locals({ locals }: { locals: Record<string, string> | undefined }) {
  const entries = Object.entries(locals ?? {});
  if (entries.length === 0) return null;
  return (
    <table className={styles.locals}>
      <caption className={styles.caption}>Locals</caption>
      <tbody>
        {entries.map(([name, value]) => (
          <tr key={name}>
            <th scope="row">{name}</th>
            <td>{value}</td>
          </tr>
        ))}
      </tbody>
    </table>
  );
}
