const TYPES = new Map([
  ['text', 'label'],
  ['typeddatacard', 'datacard'],
  ['groupcontainer', 'container'],
  ['toggleswitch', 'toggle'],
  ['canvascomponent', 'component'],
]);

const SERVICES = new Map([
  ['sharepointonline', 'SharePoint'],
  ['sql', 'SQL Server'],
  ['commondataservice', 'Dataverse'],
  ['commondataserviceforapps', 'Dataverse'],
  ['office365', 'Office 365 Outlook'],
  ['office365users', 'Office 365 Users'],
  ['excelonlinebusiness', 'Excel Online (Business)'],
  ['onedriveforbusiness', 'OneDrive for Business'],
  ['logicflows', 'Power Automate'],
]);

/** One word for a kind of control, from any of its spellings: `Classic/Button@2.2.0`, `PowerApps_CoreControls_ButtonCanvas`. */
export function typeNamed(template: string): string {
  const type = template.replace(/^Classic\/|^Modern|^PowerApps_CoreControls_|Canvas$|@.*/g, '').toLowerCase();
  return type.endsWith('_datafield') ? 'datafield' : (TYPES.get(type) ?? (type || 'unknown'));
}

/** The usual name of a connector, from an id such as `/providers/microsoft.powerapps/apis/shared_sql`. */
export function serviceNamed(id: string): string {
  const connector = id.slice(id.lastIndexOf('/') + 1).replace(/^shared_/, '');
  return SERVICES.get(connector.toLowerCase()) ?? connector;
}
