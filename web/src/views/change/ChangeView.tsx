import { useOperation } from "../../api/operations";
import { Loaded } from "../../components/Loaded";
import { Page } from "../../components/Page";
import { useQueryParam } from "../../shell/address";
import { BasePicker } from "./BasePicker";
import { Change } from "./Change";

export default function ChangeView() {
  const [base, setBase] = useQueryParam("base");
  const query = useOperation("get_change_overview", base ? { base } : {});
  return (
    <Page title="Change" actions={<BasePicker base={base} onChange={setBase} />}>
      <Loaded query={query}>{(check) => <Change check={check} />}</Loaded>
    </Page>
  );
}
