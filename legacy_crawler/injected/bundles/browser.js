// Generated from ../js by `npm run build`. Do not edit.
"use strict";var bundle=(()=>{var __defProp=Object.defineProperty;var __getOwnPropDesc=Object.getOwnPropertyDescriptor;var __getOwnPropNames=Object.getOwnPropertyNames;var __hasOwnProp=Object.prototype.hasOwnProperty;var __export=(target,all)=>{for(var name in all)__defProp(target,name,{get:all[name],enumerable:true})};
var __copyProps=(to,from,except,desc)=>{if(from&&typeof from==="object"||typeof from==="function"){for(let key of __getOwnPropNames(
from))if(!__hasOwnProp.call(to,key)&&key!==except)__defProp(to,key,{get:()=>from[key],enumerable:!(desc=
__getOwnPropDesc(from,key))||desc.enumerable})}return to};var __toCommonJS=mod=>__copyProps(__defProp({},"__esModule",{value:true}),mod);var browser_exports={};__export(browser_exports,{install:()=>install});var{parse:parseJson,stringify:stringifyJson}=JSON;var{defineProperty,getOwnPropertyDescriptor,assign}=Object;
var{apply,construct}=Reflect;var Native={Date,FormData,Map,Promise,Proxy,RegExp,Set,URL,WeakMap,WeakSet};
var globalEval=eval;var nativeConsole=console;var getEpochTime=Date.now;var dateToJson=Date.prototype.toJSON;var PROTOTYPES=[Date,Object,Array,String,Number,Boolean].map(type=>type.
prototype);function toJson(value){const overrides=[];for(const prototype of PROTOTYPES){const descriptor=getOwnPropertyDescriptor(
prototype,"toJSON");if(descriptor?.configurable&&descriptor.value!==dateToJson){overrides.push([prototype,
descriptor]);if(prototype===PROTOTYPES[0])prototype.toJSON=dateToJson;else delete prototype.toJSON}}
try{const json=stringifyJson(value)??"null";if(!json.includes("\\ud"))return json;return json.replace(
/\\(?:\\|ud[89a-f]..)/g,escape=>escape[1]==="u"?"\uFFFD":escape)}finally{for(const[prototype,descriptor]of overrides)
defineProperty(prototype,"toJSON",descriptor)}}var nativeSetTimeout=setTimeout.bind(globalThis);var nativeClearTimeout=clearTimeout.bind(globalThis);
var getMonotonicTime=performance.now.bind(performance);var originals=new Native.WeakMap;var getOriginal=originals.get.bind(originals);var setOriginal=originals.
set.bind(originals);function wrapFunction(owner,name,handler){const original=owner[name];if(typeof original!==
"function")return false;const proxy=new Native.Proxy(original,handler);setOriginal(proxy,getOriginal(
original)??original);owner[name]=proxy;return true}function wrapMethod(owner,name,replacement){wrapFunction(
owner,name,{apply:replacement})}function wrapConstructor(owner,name,replacement){if(wrapFunction(owner,
name,{construct:replacement})){owner[name].prototype.constructor=owner[name]}}function overrideGetter(owner,name,value){
const descriptor=getOwnPropertyDescriptor(owner,name)??{};if(wrapFunction(descriptor,"get",{apply:()=>value}))
defineProperty(owner,name,descriptor)}function preserveFunctionSources(){wrapMethod(Function.prototype,
"toString",(toString,receiver)=>apply(toString,getOriginal(receiver)??receiver,[]))}function defineLazyProperty(target,key,compute){
const setValue=value=>{defineProperty(target,key,{value,writable:true,enumerable:true,configurable:true});
return value};defineProperty(target,key,{get:()=>setValue(compute()),set:setValue,enumerable:true,configurable:true})}var MAX_ERROR_LENGTH=2e3;var MAX_LOG_LINE_LENGTH=1e4;var TASK_POSITION=/\btask(\d*):\/\/(\S+?:\d+):\d+/;
var functionFactories=new Native.Map;function compileFunction(source,scope,copyIndex=0){const factories=functionFactories.
get(source)??[];functionFactories.set(source,factories);factories[copyIndex]??=globalEval(source.replace(
"sourceURL=task:",`sourceURL=task${copyIndex||""}:`));return factories[copyIndex](scope)}function formatPosition(stack){const position=TASK_POSITION.exec(stack);return position?` (at ${decodeURI(
position[2])})`:""}function formatError(error){try{const isPlainObject=typeof error==="object"&&error!==
null&&!("message"in error);const text=isPlainObject?toJson(error):`${error}`;const message=text==="[\
object Object]"?`${error.message}`:text;return message.slice(0,MAX_ERROR_LENGTH)+formatPosition(error?.
stack??"")}catch{return"an exception that cannot be converted to a string"}}function formatValue(value){
if(value instanceof Error)return formatError(value);try{return typeof value==="object"?toJson(value):
`${value}`}catch{return`[${typeof value}]`}}function createConsole(writeLine){const shim=Object.create(
nativeConsole);for(const level of["log","info","debug","warn","error","dir","table","trace"]){shim[level]=
(...values)=>writeLine(level,values.map(formatValue).join(" ").slice(0,MAX_LOG_LINE_LENGTH))}return shim}
function createLibraries({jQuery,underscore},pageWindow,onScriptRequest){const instances={};if(jQuery){
defineLazyProperty(instances,"jQuery",()=>{const module={exports:{}};jQuery(module,pageWindow,{parse:parseJson});
module.exports.ajaxPrefilter("script",(...[options,,request])=>onScriptRequest(options,request));return module.
exports})}if(underscore){defineLazyProperty(instances,"underscoreJs",()=>{const module={exports:{}};
underscore(module,module.exports);return module.exports})}return instances}function createContext(libraries,requestJson,customDataJson){
const context={};defineLazyProperty(context,"request",()=>parseJson(requestJson));defineLazyProperty(
context,"customData",()=>parseJson(customDataJson));for(const key of["jQuery","underscoreJs"]){if(key in
libraries)defineLazyProperty(context,key,()=>libraries[key])}return context}var POLL_INTERVAL_MS=4;var MICROTASK_COUNT=20;function sleep(durationMs){return new Native.Promise(resolve=>nativeSetTimeout(
resolve,durationMs))}async function waitWhile(condition,timeoutMs){const deadline=getMonotonicTime()+
timeoutMs;while(condition()&&getMonotonicTime()<deadline)await sleep(POLL_INTERVAL_MS)}async function drainMicrotasks(){
for(let count=0;count<MICROTASK_COUNT;count++)await null}var Channel=class{#events=[];#resolvePoll=null;#pendingCalls=new Native.Map;#lastCallId=0;#logLineCount=0;#maxLogLines;drainPrecedingEvents=()=>[];constructor(maxLogLines){
this.#maxLogLines=maxLogLines}get hasEvents(){return this.#events.length>0}sendEvent(event){if(!this.
hasEvents)this.scheduleFlush();this.#events.push(...this.drainPrecedingEvents(),event)}sendCall(call){
const callId=++this.#lastCallId;return new Native.Promise((resolve,reject)=>{this.#pendingCalls.set(
callId,{resolve,reject});this.sendEvent({...call,callId})})}settleCall({callId,result,error}){const call=this.#pendingCalls.
get(callId);this.#pendingCalls.delete(callId);if(error===void 0)call?.resolve(result);else call?.reject(
new Error(error))}sendLog(level,text){const excessCount=++this.#logLineCount-this.#maxLogLines;if(excessCount>
1)return;this.sendEvent({kind:"log",level,text:excessCount===1?"(the rest is left out)":text})}pollEvents(){
return new Native.Promise(resolve=>{this.#resolvePoll=resolve;this.scheduleFlush()})}async scheduleFlush(){
await null;if(!this.#resolvePoll||!this.hasEvents)return;this.#resolvePoll(toJson(this.#events.splice(
0)));this.#resolvePoll=null}};var HIDDEN="[hidden], [aria-hidden=true], dialog:not([open]), [style*='display:none' i], [style*='di\
splay: none' i]";function isDisplayed(input){const isRendered=input.ownerDocument===document;return isRendered?
input.checkVisibility({visibilityProperty:true}):!input.closest(HIDDEN)}function hasPasswordField(root){
for(const input of root.querySelectorAll("input[type=password i]")){if(isDisplayed(input))return true}
for(const{shadowRoot}of root.querySelectorAll("*")){if(shadowRoot&&hasPasswordField(shadowRoot))return true}
return false}var MAX_ERRORS=5;var MAX_SCRIPTS=5;var MAX_URL_LENGTH=300;function getScriptName(url){return url.replace(
/[?#].*/s,"").slice(0,MAX_URL_LENGTH)}function formatScript([url,reason]){return`The script ${getScriptName(
url)} failed to load${reason&&` (${reason})`}`}var TimeoutCauses=class{#errors=new Native.Set;#scripts=new Native.
Map;addError(error){const message=`Uncaught ${error}`;if(this.#errors.has(message)||this.#errors.size>=
MAX_ERRORS)return null;this.#errors.add(message);return message}addScript(script){const name=getScriptName(
script[0]);if(this.#scripts.has(name)||this.#scripts.size>=MAX_SCRIPTS)return null;const message=formatScript(
script);this.#scripts.set(name,message);return message}listMessages(){return[...this.#errors,...this.#scripts.
values()]}};var compiledRegexes=new Native.Map;function compileRegex(source,flags=""){const key=`${flags}/${source}`;
const compiled=compiledRegexes.get(key)??new Native.RegExp(source,flags);compiledRegexes.set(key,compiled);
return compiled}function hashText(text){let low=2166136261;let high=2654435769;for(let index=0;index<
text.length;index++){low=Math.imul(low^text.charCodeAt(index),16777619);high=Math.imul(high^low^high>>>
15,2246822507)}return[high,low].map(half=>(half>>>0).toString(16).padStart(8,"0")).join("")}function collapseWhitespace(text){
return(text??"").replace(/\s+/g," ").trim()}var UNSET=-1;var ASCII_COUNT=128;var asciiTables=new Native.Map;function buildAsciiTable(source){const regex=compileRegex(
source);const table=[];for(let code=0;code<ASCII_COUNT;code++)table.push(regex.test(String.fromCharCode(
code)));asciiTables.set(source,table);return table}var RegexMatcher=class{flags="g";global=true;lastIndex=0;#program;#text;#stepCount=0;#stepLimit=0;#slotIds=new Native.
Map;constructor(program,text){this.#program=program;this.#text=text}get hasExceededLimit(){return this.#stepCount>
this.#stepLimit}exec(){const{stepsPerCharacter,maxSteps,slotCount,groupIndexesByName}=this.#program;
const text=this.#text;if(this.lastIndex>text.length)return null;this.#stepLimit=Math.min(this.#stepCount+
stepsPerCharacter*(text.length+1),maxSteps);const slots=this.#runInstructions(0,this.lastIndex,Array(
slotCount).fill(UNSET));if(!slots||this.hasExceededLimit)return null;this.lastIndex=slots[1];const texts=[];
for(let slot=0;slot<slotCount;slot+=2)texts.push(this.#getGroupText(slots,slot));const namedTexts=Object.
entries(groupIndexesByName).map(([name,indexes])=>[name,indexes.map(index=>texts[index]).join("")]);
const groups=namedTexts.length?Object.fromEntries(namedTexts):void 0;return assign(texts,{index:slots[0],
groups})}#runInstructions(address,position,slots){const{instructions}=this.#program;const alternatives=[];
const visitedStates=new Native.Set;let hasConsumed=true;while(!this.hasExceededLimit){const instruction=instructions[address++];
const operand=instruction[1];let isMatching=true;switch(instruction[0]){case"character":isMatching=this.#testCharacter(
operand,instruction[2]<0?position-1:position);position+=instruction[2];hasConsumed=true;break;case"s\
plit":{this.#stepCount++;const row=this.#internSlots(slots)*(this.#text.length+1)+position;const state=(row*
instructions.length+address)*2+(hasConsumed?1:0);isMatching=!visitedStates.has(state);if(isMatching)
alternatives.push([instruction[2],position,slots,hasConsumed]);visitedStates.add(state);address=operand;
break}case"jump":address=operand;break;case"save":slots=slots.with(operand,position);break;case"clea\
r":slots=slots.slice().fill(UNSET,operand,instruction[2]);break;case"enter":hasConsumed=false;break;case"\
leave":isMatching=hasConsumed;break;case"assert":isMatching=this.#testAssertion(operand,position);break;case"\
lookaround":{const found=this.#runInstructions(address,position,slots);isMatching=!found===instruction[2];
slots=found??slots;address=operand;break}case"backreference":{const expected=this.#getGroupText(slots,
operand)??"";const start=instruction[2]<0?position-expected.length:position;const actual=this.#text.
slice(start,start+expected.length);isMatching=start>=0&&(instruction[3]?actual.toUpperCase()===expected.
toUpperCase():actual===expected);position+=instruction[2]*expected.length;hasConsumed||=!!expected;break}default:
return slots}if(isMatching)continue;const alternative=alternatives.pop();if(!alternative)break;[address,
position,slots,hasConsumed]=alternative}return null}#internSlots(slots){let id=0;for(const slot of this.#program.
referencedSlots){const key=id*(this.#text.length+2)+slots[slot]-UNSET;id=this.#slotIds.get(key)??this.#slotIds.
size+1;if(id>this.#slotIds.size)this.#slotIds.set(key,id)}return id}#testCharacter(source,index){if(index<
0||index>=this.#text.length)return false;const code=this.#text.charCodeAt(index);if(code>=ASCII_COUNT)
return compileRegex(source).test(this.#text[index]);return(asciiTables.get(source)??buildAsciiTable(
source))[code]}#testAssertion(source,position){if(source==="^")return position===0;if(source==="$")return position===
this.#text.length;const isWordBefore=this.#testCharacter("\\w",position-1);return isWordBefore!==this.#testCharacter(
"\\w",position)===(source==="\\b")}#getGroupText(slots,slot){const isUnset=slots[slot]===UNSET||slots[slot+
1]===UNSET;return isUnset?void 0:this.#text.slice(slots[slot],slots[slot+1])}};var MAX_QUOTED_URL_LENGTH=300;var replaceWithRegex=Native.RegExp.prototype[Symbol.replace];var programs=new Native.
WeakMap;function testPattern(pattern,url,onLimit){return runRegex(pattern,"",url,regex=>!!regex.exec(
url),onLimit)}function replacePattern(pattern,url,replacement,onLimit){const replaceAll=regex=>apply(
replaceWithRegex,regex,[url,replacement]);return runRegex(pattern,"g",url,replaceAll,onLimit)}function isWithinLimit({
maxCost,lengthExponent,repetitionCounts},url){let cost=(url.length+1)**lengthExponent;for(const[delimiterClass,
count]of repetitionCounts){const regex=compileRegex(delimiterClass,"g");regex.lastIndex=0;for(let row=1;cost<=
maxCost&&regex.test(url);row++)cost*=(row+count)/row}return cost<=maxCost}function runRegex(pattern,flags,url,operation,onLimit){
if(typeof pattern==="string")return operation(compileRegex(pattern,flags));if(pattern.nativeLimit&&isWithinLimit(
pattern.nativeLimit,url)){return operation(compileRegex(pattern.source,flags))}const program=programs.
get(pattern)??parseJson(pattern.program);programs.set(pattern,program);const matcher=new RegexMatcher(
program,url);const result=operation(matcher);if(matcher.hasExceededLimit){onLimit?.(`The pattern ${pattern.
name} backtracks too much on ${url.slice(0,MAX_QUOTED_URL_LENGTH)}, which counts as no match. Remove\
 its nested repetition or its backreference.`)}return result}var URL_PARTS=/^(https?):\/\/(?:[^/?#]*@)?([^/?#]*)([^?#]*)(?:\?([^#]*))?(?:#([^]*))?$/i;function isHttpUrl(url){
return URL_PARTS.test(url)&&Native.URL.canParse(url)}function resolveUrl(url,base){return Native.URL.
parse(url,base)?.href??""}function stripFragment(url){const hashIndex=url.indexOf("#");return hashIndex<
0?url:url.slice(0,hashIndex)}function getFragment(url){return url.slice(stripFragment(url).length+1)}function computeUniqueKey(url,{considerUrlFragment}){const parts=URL_PARTS.exec(url)??[];const scheme=parts[1].
toLowerCase();const defaultPort=scheme==="https"?/:443$/:/:80$/;const host=parts[2].trim().toLowerCase().
replace(defaultPort,"");const path=parts[3].trim().replace(/\/$/,"");const query=(parts[4]??"").trim().
split("&").filter(parameter=>parameter&&!parameter.startsWith("utm_")).sort().join("&");const fragment=considerUrlFragment?
(parts[5]??"").trim():"";return`${scheme}://${host}${path}${query&&"?"}${query}${fragment&&"#"}${fragment}`}
function isOtherPage(url,pageUrl,config){return!!url&&isHttpUrl(url)&&computeUniqueKey(url,config)!==
computeUniqueKey(pageUrl,config)}function matchPseudoUrls(url,{considerUrlFragment,purls},onLimit){const subject=considerUrlFragment?
url:stripFragment(url);let isMatch=false;for(let index=0;index<purls.length;index++){const purl=purls[index];
if(subject.startsWith(purl[0])&&testPattern(purl[1],subject,onLimit)){if(purl[2])return{isMatch:true,
label:purl[2]};isMatch=true}}return{isMatch,label:null}}function isAllowedClickRequest(url,{allowedClickRequests},onLimit){
return allowedClickRequests.some(pattern=>testPattern(pattern,stripFragment(url),onLimit))}function rewriteUrl(url,rewrites,onLimit){
let rewritten=rewrites.length?resolveUrl(url,url):url;for(const rewrite of rewrites){if(!rewrite.conditions.
every(pattern=>testPattern(pattern,rewritten,onLimit)))continue;if(rewrite.block)return null;for(const[
pattern,replacement]of rewrite.replacements){rewritten=replacePattern(pattern,rewritten,replacement,
onLimit)}rewritten=Native.URL.parse(rewritten)?.href??rewritten}return rewritten}var LINKS="a[href], area[href]";var CONTROLS="a, button, summary, [onclick], [role=button], [role=li\
nk], [role=tab]";var INPUT_BUTTONS="input[type=button i], input[type=submit i], input[type=image i]";
var DISABLED=":disabled, [aria-disabled=true]";function isXPath(selector){return/^[/(]/.test(selector)}
function queryElements(selector,page){if(!isXPath(selector))return[...page.querySelectorAll(selector)];
const nodes=page.evaluate(selector,page,null,XPathResult.ORDERED_NODE_SNAPSHOT_TYPE);const elements=[];
for(let index=0;index<nodes.snapshotLength;index++){const node=nodes.snapshotItem(index);elements.push(
node.tagName?node:node.ownerElement??node.parentElement)}return elements.filter(Boolean)}function getLinkText(element){
const text=element.localName==="input"?element.value:element.textContent;const image=element.hasAttribute(
"alt")?element:element.querySelector("[alt]");return collapseWhitespace(text)||collapseWhitespace(image?.
getAttribute("alt"))}function getHref(element){const{href}=element;if(typeof href==="string")return href||
null;const attribute=element.getAttribute("href")??href?.baseVal;return attribute?resolveUrl(attribute,
element.baseURI):null}function getEnclosingHref(element){return getHref(element.closest(LINKS)??element)}
function findOnclickUrl(element){const code=element.getAttribute("onclick")??"";const navigation=/(?:location(?:\.href\s*=|\s*=|\.(?:assign|replace)\s*\()|(?:window\.|(?<![.\w]))open\s*\()\s*(['"`])(.*?)\1/;
const urlLike=/^(?:https?:\/\/|\.{0,2}\/|\?\w)\S*$|^[\w-]+(?:\/|\.[a-z]{2,5}(?:$|[?#]))\S*$/i;const literals=[
...code.matchAll(/(['"`])((?:\\.|(?!\1)[^\\])*)\1/g)].map(match=>match[2]);const unescapeLiteral=text=>text.
replace(/\\(.)/g,"$1");const url=navigation.exec(code)?.[2]??literals.find(text=>urlLike.test(unescapeLiteral(
text)));return url?resolveUrl(unescapeLiteral(url),element.baseURI):null}function parseTarget(target){
return target&&!/^_(?:self|top|parent)$/i.test(target)?target:null}function findFrame(name,page){if(!name||
typeof name!=="string")return null;return[...page.getElementsByName(name)].find(element=>element.matches(
"iframe, frame"))}function getClosestElement(node){if(node instanceof Element)return node;return node.
parentNode instanceof ShadowRoot?node.parentNode.host:node.parentElement}function isVisible(node){let element=getClosestElement(
node);while(element&&!element.checkVisibility()&&getComputedStyle(element).display==="contents")element=
element.parentElement;return!!element?.checkVisibility({visibilityProperty:true})}function isClickable(element){
if(element.closest(DISABLED)||getComputedStyle(element).pointerEvents==="none")return false;return element.
localName==="area"||isVisible(element)}var SUBMIT_TYPES=/^(?:submit|image)$/;var BOUNDARY="----LegacyCrawlerFormBoundary7MA4YWxkTrZu0gW";function getFormAttribute(form,submitter,name){
const formValue=apply(Element.prototype.getAttribute,form,[name]);return(submitter?.getAttribute(`fo\
rm${name}`)??formValue??"").trim()}function getFormMethod(form,submitter){return getFormAttribute(form,
submitter,"method").toLowerCase()}function getTargetUrl(element){const href=getEnclosingHref(element);
const button=element.closest("button, input");if(href||!button?.form||!SUBMIT_TYPES.test(button.type))
return href;return resolveUrl(getFormAttribute(button.form,button,"action"),element.baseURI)}function findPasswordInputs(form){
const root=apply(Node.prototype.getRootNode,form,[]);const inputs=root.querySelectorAll("input[type=\
password i][name]");return[...inputs]}function encodeText(form,text){const isUtf8=/^\s*utf-?8/i.test(
getFormAttribute(form,null,"accept-charset"));const encodeAscii=character=>`%${character.charCodeAt(
0).toString(16).toUpperCase().padStart(2,"0")}`;return text.replace(/[^\w*.\-\x80-\uffff]|[\x80-\uffff]+/g,
match=>{if(match===" ")return"+";if(match<"\x80")return encodeAscii(match);if(isUtf8)return encodeURIComponent(
match.toWellFormed());const link=form.ownerDocument.createElement("a");link.href=`http://localhost/?${match}`;
return link.search.slice(1).replace(/[^\w*.%-]/g,encodeAscii)})}function createEncoder(form,enctype){
const toText=value=>typeof value==="string"?value.replace(/\r?\n|\r/g,"\r\n"):value.name;if(enctype===
"multipart/form-data"){const quoteName=name=>`name="${name.replace(/["\r\n]/g,encodeURIComponent)}"`;
const emptyFile='; filename=""\r\nContent-Type: application/octet-stream\r\n\r\n';return{contentType:`${enctype}\
; boundary=${BOUNDARY}`,encodeField:(name,value)=>`--${BOUNDARY}\r
Content-Disposition: form-data; ${quoteName(name)}${typeof value==="string"?`\r
\r
${toText(value)}`:emptyFile}\r
`,joinFields:fields=>`${fields.join("")}--${BOUNDARY}--\r
`,getDelimiters:name=>[`${quoteName(name)}\r
\r
`,"\r\n"]}}if(enctype==="text/plain"){return{contentType:enctype,encodeField:(name,value)=>`${name}=${toText(
value)}\r
`,joinFields:fields=>fields.join(""),getDelimiters:name=>[`\r
${name}=`,"\r\n"]}}return{contentType:"application/x-www-form-urlencoded",encodeField:(name,value)=>`${encodeText(
form,name)}=${encodeText(form,toText(value))}`,joinFields:fields=>fields.join("&"),getDelimiters:name=>[
`&${encodeText(form,name)}=`,"&"]}}function buildFormCandidate(form,submitter,pageUrl){const isPost=getFormMethod(
form,submitter)==="post";const action=getFormAttribute(form,submitter,"action");const url=action?resolveUrl(
action,form.ownerDocument.baseURI):pageUrl;const enctype=isPost?getFormAttribute(form,submitter,"enc\
type").toLowerCase():"";const encoder=createEncoder(form,enctype);const fields=[];const formData=new Native.
FormData(form,submitter);formData.forEach((value,name)=>fields.push(encoder.encodeField(name,value)));
const body=encoder.joinFields(fields);const passwords=findPasswordInputs(form).map(input=>encoder.getDelimiters(
input.name));if(!isPost){const urlWithQuery=url.replace(/^([^?#]*)[^#]*/,(_,path)=>`${path}?${body}`);
return{type:"FormSubmitted",url:urlWithQuery,passwords}}const override=formData.get("_method")??Native.
URL.parse(url)?.searchParams.get("_method");return{type:"FormSubmitted",url,method:"POST",postData:body,
contentType:encoder.contentType,passwords,methodOverride:`${override??""}`}}function isWritingForm({
type,method,url,methodOverride,element}){if(type!=="FormSubmitted"||method!=="POST")return false;if(/^(?:delete|put|patch)$/i.
test(methodOverride??""))return true;const link=element?.closest(LINKS);return!!link&&/^[^#]/.test(link.
getAttribute("href")??"")&&getHref(link)===url}var SkipReason={URL_TOO_LONG:"URL_TOO_LONG",NOT_HTTP:"NOT_HTTP",WRITING_FORM:"WRITING_FORM",BLOCKED_BY_REWRITE:"\
BLOCKED_BY_REWRITE",SKIP_RULE:"SKIP_RULE",NO_MATCHING_PSEUDO_URL:"NO_MATCHING_PSEUDO_URL",NO_MATCHING_RULE:"\
NO_MATCHING_RULE",DROPPED_BY_INTERCEPT_REQUEST:"DROPPED_BY_INTERCEPT_REQUEST",DROPPED_BY_URL_TRANSFORMATION:"\
DROPPED_BY_URL_TRANSFORMATION",DUPLICATE_POST:"DUPLICATE_POST",DUPLICATE_FRAGMENT:"DUPLICATE_FRAGMEN\
T"};var MAX_CONTROL_TEXT_LENGTH=300;var FOLLOW_KEYS=["followText","followUrl","followInternal","followEx\
ternal"];var SKIP_KEYS=["skipText","skipUrl"];var LevelRules=class{matchedRuleNames=new Native.Set;#visit;#followRules;#skipRules;#linkSelector;#pageSite;constructor(level,visit){
this.level=level;this.positionRules=level.rules.filter(({key})=>key==="positions");this.#visit=visit;
this.#followRules=level.rules.filter(({key})=>FOLLOW_KEYS.includes(key));this.#skipRules=level.rules.
filter(({key})=>SKIP_KEYS.includes(key));this.#linkSelector=level.urlFromOnclick?`${LINKS}, [onclick\
]`:LINKS}enableSkipRules(){this.#visit.linkFilter.matchSkipRule=({element,url,clickIndex})=>element&&
!clickIndex?this.matchSkipRule(element,url):null}findSkipRule(element){if(!this.#skipRules.length)return null;
const control=element.closest(CONTROLS)??element;const url=this.level.urlFromOnclick&&findOnclickUrl(
control)||getTargetUrl(element);const rewrittenUrl=url&&(rewriteUrl(url,this.#visit.config.rewrites)??
url);return this.matchSkipRule(element,rewrittenUrl)??this.matchSkipRule(control,null)}matchSkipRule(element,url){
return this.#matchRules(this.#skipRules,element,url)}matchFollowRule(element,url){return this.#matchRules(
this.#followRules,element,url)}findMatches(){const{config,linkFilter,window:window2}=this.#visit;const candidates=new Native.
Map;for(const rule of this.positionRules){for(const element of this.findLinksAt(rule.pattern)){this.
matchedRuleNames.add(rule.name);if(!candidates.has(element))candidates.set(element,rule.name)}}const needsAllLinks=this.#followRules.
length>0||config.reportsLinkDecisions;const links=needsAllLinks?window2.document.querySelectorAll(this.#linkSelector):
[];for(const element of[...links,...this.#findControlsByText()]){if(!candidates.has(element))candidates.
set(element,null)}const matches=[];candidates.forEach((positionRule,element)=>{const url=this.#getTransformedUrl(
element);const link={type:"FoundLink",url:url??getHref(element)??"",element};if(url===void 0)return linkFilter.
rejectLink(link,SkipReason.DROPPED_BY_URL_TRANSFORMATION);const followRule=this.matchFollowRule(element,
url);const rule=positionRule??followRule;if(rule)matches.push({element,url,rule});else if(!config.clickableElementsSelector)
linkFilter.rejectLink(link,SkipReason.NO_MATCHING_RULE)});return matches}findClickTargets(){const{config,
window:window2}=this.#visit;const isLink=({element})=>isOtherPage(getHref(element),window2.location.
href,config);const matches=this.findMatches();const controls=matches.filter(match=>!isLink(match)&&isClickable(
match.element));return[...matches.filter(isLink),...controls]}addLink({element,url,rule}){const{label}=this.#visit.
parameters;this.#visit.addLink({type:"FoundLink",url:url??"",element,selectedBy:rule,label})}findLinksAt(position){
const{simulateClick}=this.level;const selector=simulateClick?`${LINKS}, ${CONTROLS}, ${INPUT_BUTTONS}`:
this.#linkSelector;return queryElements(position,this.#visit.window.document).flatMap(element=>{const links=element.
matches(selector)?[element]:[...element.querySelectorAll(selector)];if(links.length)return links;const ancestor=simulateClick?
element.closest("a, button")??element:element.closest(selector);return ancestor?[ancestor]:[]})}#findControlsByText(){
const textRules=this.#followRules.filter(({key})=>key==="followText");if(!this.level.simulateClick||
!textRules.length)return[];const elements=this.#visit.window.document.querySelectorAll("body *:not(s\
cript, style, option)");const matching=[...elements].filter(element=>(element.textContent??"").length<=
MAX_CONTROL_TEXT_LENGTH&&(element.matches(`${CONTROLS}, ${INPUT_BUTTONS}`)||!element.closest("a, but\
ton"))&&(element.localName!=="input"||element.matches(INPUT_BUTTONS))&&textRules.some(rule=>this.#testRule(
rule,element,null)));return matching.filter((element,index)=>!element.contains(matching[index+1]??null)&&
!element.querySelector(CONTROLS))}#getTransformedUrl(element){const{urlFromOnclick,urlTransformation}=this.
level;const url=urlFromOnclick&&findOnclickUrl(element)||getHref(element);if(!url||!urlTransformation)
return url;try{const transformed=compileFunction(urlTransformation,this.#visit.scope)(url,element);return transformed?
resolveUrl(`${transformed}`,element.baseURI):void 0}catch(error){this.#visit.linkFilter.recordFunctionError(
`urlTransformation failed: ${formatError(error)}`);return url}}#matchRules(rules,element,url){const matching=rules.
filter(rule=>this.#testRule(rule,element,url));for(const rule of matching)this.matchedRuleNames.add(
rule.name);return matching[0]?.name??null}#testRule({key,pattern},element,url){if(key.endsWith("Text"))
return compileRegex(pattern,"is").test(getLinkText(element));if(!url)return false;if(key.endsWith("U\
rl"))return[url,decodeUrl(url)].some(text=>compileRegex(pattern,"is").test(text));this.#pageSite??=getSite(
this.#visit.window.location.href);return isHttpUrl(url)&&getSite(url)===this.#pageSite===(key==="fol\
lowInternal")}};function getSite(url){return Native.URL.parse(url)?.hostname.replace(/^www\./,"")}function decodeUrl(url){
try{return decodeURI(url)}catch{return url}}var MAX_UNMATCHED_SAMPLES=50;var MAX_FUNCTION_ERRORS=5;var ROUTE_FRAGMENT=/^!.|[/=]./;var LinkFilter=class{matchSkipRule=()=>null;errors=new Native.
Set;passwordNames=new Native.Set;isReadOnly=false;#config;#context;#interceptRequest;#onPatternLimit=message=>this.
recordFunctionError(message);#acceptedLinks=new Native.Map;#skips=new Native.Map;#urlAnalyses=new Native.
Map;#decisions=[];#duplicatePostCount=0;#fragments=new Native.Map;#duplicateFragmentUrls=new Native.
Set;#requestedAt;#depth;#referrer;constructor(config,context,scope){this.#config=config;this.#context=
context;this.#interceptRequest=config.interceptRequest&&compileFunction(config.interceptRequest,scope)}filterLink(candidate){
const config=this.#config;if(candidate.passwords&&candidate.method!=="POST"){for(const[before]of candidate.
passwords)this.passwordNames.add(before.slice(1,-1))}const originalUrl=candidate.url.trim();if(originalUrl.
length>config.limits.maxUrlLength)return this.rejectLink(candidate,SkipReason.URL_TOO_LONG);if(!this.#analyzeUrl(
originalUrl))return this.rejectLink(candidate,SkipReason.NOT_HTTP);if(this.isReadOnly&&isWritingForm(
candidate)&&!isAllowedClickRequest(originalUrl,config,this.#onPatternLimit)){return this.rejectLink(
candidate,SkipReason.WRITING_FORM)}const url=candidate.clickIndex?originalUrl:rewriteUrl(originalUrl,
config.rewrites,this.#onPatternLimit);const analysis=url===null?null:this.#analyzeUrl(url);if(url===
null||!analysis)return this.rejectLink(candidate,SkipReason.BLOCKED_BY_REWRITE);const skipRule=this.
matchSkipRule({...candidate,url});const willLoad=!skipRule&&(analysis.isMatch||!!candidate.selectedBy);
if(willLoad||this.#interceptRequest){const uniqueKey=toOptionalString(candidate.uniqueKey)||analysis.
uniqueKey;const label=candidate.label||analysis.label;const proposed=normalizeRequest({...candidate,
url,uniqueKey,label},config);const request=this.#callInterceptRequest(proposed,candidate,willLoad);if(request)
return this.#acceptLink(candidate,request)}if(willLoad)return this.rejectLink(candidate,SkipReason.DROPPED_BY_INTERCEPT_REQUEST);
if(skipRule)return this.rejectLink(candidate,SkipReason.SKIP_RULE,skipRule);return this.rejectLink(candidate,
SkipReason.NO_MATCHING_PSEUDO_URL)}rejectLink(candidate,reason,rule){const skip={reason,rule};this.#skips.
set(candidate.url,skip);this.recordDecision(candidate,null,skip);return null}isRejected(url){return this.#skips.
has(url)}recordFunctionError(message){if(this.errors.size<MAX_FUNCTION_ERRORS)this.errors.add(message)}setPageResult(json){
if(!this.#interceptRequest)return;this.#context.request.pageFunctionResult=parseJson(json);this.#referrer=
void 0}recordDecision(candidate,request,skip){if(!this.#config.reportsLinkDecisions)return;this.#decisions.
push({url:(request??candidate).url.slice(0,2e3),text:candidate.element?getLinkText(candidate.element).
slice(0,200):"",type:candidate.type,method:request?.method??`${candidate.method??"GET"}`,label:request?.
label??null,uniqueKey:request?.uniqueKey??null,bodyHash:request?.postData?hashText(request.postData+
request.uniqueKey):null,selectedBy:candidate.selectedBy,skip})}drainReport(){const skipCounts=new Native.
Map;const countSkip=(skip,count)=>{const key=skip.rule??skip.reason;const entry=skipCounts.get(key);
if(entry)entry.count+=count;else if(count)skipCounts.set(key,{...skip,count})};countSkip({reason:SkipReason.
DUPLICATE_POST},this.#duplicatePostCount);countSkip({reason:SkipReason.DUPLICATE_FRAGMENT},this.#duplicateFragmentUrls.
size);const unmatched=[];this.#skips.forEach((skip,url)=>{countSkip(skip,1);if(skip.reason===SkipReason.
NO_MATCHING_PSEUDO_URL&&unmatched.length<MAX_UNMATCHED_SAMPLES){unmatched.push(url.slice(0,300))}});
const links=[...this.#acceptedLinks.values()].map(omitDefaults);this.#acceptedLinks.clear();this.#skips.
clear();this.#fragments.clear();this.#duplicateFragmentUrls.clear();this.#duplicatePostCount=0;return{
links,skips:[...skipCounts.values()],unmatched:links.length?[]:unmatched,linkDecisions:this.#decisions.
splice(0),errors:[...this.errors],passwordNames:[...this.passwordNames]}}#analyzeUrl(url){let analysis=this.#urlAnalyses.
get(url);if(analysis===void 0){analysis=isHttpUrl(url)?{...matchPseudoUrls(url,this.#config,this.#onPatternLimit),
uniqueKey:computeUniqueKey(url,this.#config)}:null;this.#urlAnalyses.set(url,analysis)}return analysis}#callInterceptRequest(proposed,candidate,willLoad){
if(!this.#interceptRequest)return proposed;const isStartUrl=candidate.type==="StartUrl";const page=this.#context.
request;const newRequest={id:null,...proposed,interceptRequestData:proposed.interceptRequestData&&parseJson(
proposed.interceptRequestData),requestedAt:this.#requestedAt??=new Native.Date().toISOString(),type:candidate.
type,isMainFrame:candidate.isMainFrame??true,willLoad,depth:isStartUrl?0:this.#depth??=page.depth+1,
referrerId:isStartUrl?null:page.id,referrer:isStartUrl?null:this.#referrer??={...page,referrer:void 0}};
this.#context.clickedElement=candidate.element??null;try{const returned=apply(this.#interceptRequest,
void 0,[this.#context,newRequest]);if(returned===null||returned===void 0)return null;if(typeof returned!==
"object"||typeof returned.then==="function"){throw`it returned a ${returned.then?"promise":typeof returned}\
, not a request or null`}if(returned.url!==proposed.url&&!isHttpUrl(`${returned.url}`.trim())){throw`\
it returned an invalid url: ${returned.url}`}return returned.willLoad??willLoad?normalizeRequest(returned,
this.#config):null}catch(error){const message=`interceptRequest failed: ${formatError(error)}`;if(isStartUrl)
return{...proposed,error:message};this.recordFunctionError(message);return willLoad?proposed:null}}#isDuplicateRoute({
element},{url,uniqueKey,method},fragment){if(this.#config.considerUrlFragment||method!=="GET")return false;
if(uniqueKey!==computeUniqueKey(url,this.#config))return false;const page=this.#context.request;const isRoute=ROUTE_FRAGMENT.
test(fragment);if(uniqueKey!==page.uniqueKey){return isRoute&&this.#acceptedLinks.has(uniqueKey)&&this.#fragments.
get(uniqueKey)!==fragment}if(fragment===getFragment(page.url))return false;return isRoute||!!element&&
isMissingScrollTarget(fragment,element.ownerDocument)}#acceptLink(candidate,request){const{considerUrlFragment,
limits}=this.#config;const fragment=getFragment(request.url);if(fragment&&this.#isDuplicateRoute(candidate,
request,fragment)){this.#duplicateFragmentUrls.add(request.url);this.recordDecision(candidate,request,
{reason:SkipReason.DUPLICATE_FRAGMENT});return null}const existing=this.#acceptedLinks.get(request.uniqueKey);
this.recordDecision(candidate,request,null);if(existing){if(candidate.supersedesFoundLink&&existing.
type==="FoundLink")existing.type=candidate.type;if(request.method==="POST"&&request.postData!==existing.
postData)this.#duplicatePostCount++;return null}if(this.#acceptedLinks.size>=limits.maxLinks){this.errors.
add(`The page has over ${limits.maxLinks} links; the rest were left out`);return null}const hasOriginalUrl=request.
url===candidate.url;const isElementUrl=candidate.element&&!candidate.clickIndex&&hasOriginalUrl;const link=assign(
request,{url:isElementUrl&&!considerUrlFragment?stripFragment(request.url):request.url,type:candidate.
type,isMainFrame:candidate.isMainFrame,passwords:candidate.passwords,clickIndex:hasOriginalUrl?candidate.
clickIndex:void 0,isAutomatic:candidate.type==="Other"&&!candidate.element});this.#acceptedLinks.set(
link.uniqueKey,link);if(fragment)this.#fragments.set(link.uniqueKey,fragment);return link}};function isMissingScrollTarget(fragment,document2){
if(!/^(?!top$)[\w-]{2,}$/i.test(fragment))return false;return!document2.getElementById(fragment)&&!document2.
getElementsByName(fragment).length}function toOptionalString(value){return value===void 0||value===null?
null:`${value}`}function normalizeRequest(request,config){const url=`${request.url}`.trim();const isPost=`${request.
method}`.toUpperCase()==="POST";const body=request.postData;const data=request.interceptRequestData;
return{url,uniqueKey:toOptionalString(request.uniqueKey)||computeUniqueKey(url,config),label:toOptionalString(
request.label)||null,method:isPost?"POST":"GET",postData:isPost?body?.constructor===Object?toJson(body):
toOptionalString(body):null,contentType:isPost?toOptionalString(request.contentType)||null:null,queuePosition:`${request.
queuePosition}`.toUpperCase()==="FIRST"?"FIRST":"LAST",interceptRequestData:data===void 0||data===null?
null:toJson(data)}}function omitDefaults(link){return{url:link.url,type:link.type,uniqueKey:link.uniqueKey===
link.url?void 0:link.uniqueKey,label:link.label??void 0,method:link.method==="GET"?void 0:link.method,
postData:link.postData??void 0,contentType:link.contentType??void 0,queuePosition:link.queuePosition===
"LAST"?void 0:link.queuePosition,interceptRequestData:link.interceptRequestData??void 0,isMainFrame:link.
isMainFrame===false?false:void 0,passwords:link.passwords,clickIndex:link.clickIndex,isAutomatic:link.
isAutomatic||void 0,error:link.error}}var ROBOTS_TAGS="meta[name=robots i], meta[name=legacy-crawler i]";var NOFOLLOW=/(?:^|[\s,])(?:nofollow|none)(?:$|[\s,])/i;
var REFRESH=/^\s*(\d+)[\d.]*[\s;,]+(?:url\s*=\s*)?(['"]?)(.+?)\2\s*$/i;var encodeUtf8=TextEncoder.prototype.
encode.bind(new TextEncoder);var MAX_BYTES_PER_CODE_UNIT=3;var Visit=class{skipsLinks=false;skipsOutput=false;hasResult=false;hasEnded=false;snapshotCount=0;startedAt=getEpochTime();timerId=0;onResult=()=>{};listFailedResources=()=>[];listFailedScripts=()=>[];timeoutCauses=new TimeoutCauses;copyIndex=0;#hasPasswordField=false;#survey;constructor(config,parameters,pageWindow,scope=Object.
create(null)){this.config=config;this.parameters=parameters;this.window=pageWindow;this.channel=new Channel(
config.limits.maxLogLines);this.scope=scope;scope.console=createConsole((level2,text)=>this.channel.
sendLog(level2,text));this.libraries=createLibraries(config.libraries,pageWindow,(options,request)=>this.
observeScriptRequest(options,request));this.linkFilter=new LinkFilter(config,this.createBaseContext(),
scope);this.linkFilter.passwordNames=new Native.Set(parameters.passwordNames);const level=parameters.
level===null?null:config.levels[parameters.level];this.rules=level&&new LevelRules(level,this)}addLink(candidate){
return this.hasEnded?null:this.linkFilter.filterLink(candidate)}runPageFunction(runWorkers){this.#hasPasswordField=
this.#isRedirected()&&hasPasswordField(this.window.document);this.startedAt=getEpochTime();this.startTimeout();
let willFinishLater=false;const context=this.createPageContext(()=>willFinishLater=true);const onReturn=value=>willFinishLater||
this.reportResult(value);const onError=error=>this.reportError(`${runWorkers?"A worker":"The page fu\
nction"} failed: ${formatError(error)}`);try{const source=this.config.pageFunction;const pageFunction=source&&
compileFunction(source,this.scope,this.copyIndex);const returned=runWorkers?runWorkers():pageFunction?
pageFunction(context):null;if(typeof returned?.then==="function")returned.then(onReturn,onError);else
onReturn(returned)}catch(error){onError(error)}}#isRedirected(){const{url,loadedUrl}=parseJson(this.
parameters.request);return isOtherPage(loadedUrl,url,this.config)}startTimeout(){const{timeout}=this.
parameters;nativeClearTimeout(this.timerId);if(timeout)this.timerId=nativeSetTimeout(()=>this.reportTimeout(),
timeout)}formatTimeoutError(){const subject=this.config.hasWorkers?"A worker":"The page function";return`${subject}\
 did not finish within pageFunctionTimeout (${this.parameters.timeout} ms)`}reportTimeout(error=this.
formatTimeoutError()){for(const script of this.listFailedScripts())this.timeoutCauses.addScript(script);
this.reportError([error,...this.timeoutCauses.listMessages()].join(". "))}reportUncaughtError(error){
const message=!this.hasResult&&this.timeoutCauses.addError(error);if(message)this.channel.sendLog("e\
rror",message)}reportFailedScript(reference,reason){const url=resolveUrl(reference,this.window.document.
baseURI);const message=!this.hasResult&&this.timeoutCauses.addScript([url,reason]);if(message)this.channel.
sendLog("warn",message)}observeScriptRequest({url,crossDomain},request){request.fail((...[,cause,error])=>{
const status=request.status&&!crossDomain?`status ${request.status}`:"";if(cause==="abort")return;this.
reportFailedScript(url,cause==="parsererror"?formatError(error):status)})}createBaseContext(){return createContext(
this.libraries,this.parameters.request,this.config.customData)}createPageContext(willFinishLater){return assign(
this.createBaseContext(),{stats:this.parameters.stats,actorRunId:this.config.runId,actorTaskId:this.
config.taskId,willFinishLater:()=>void willFinishLater(),finish:result=>this.reportResult(result),skipLinks:()=>void(this.
skipsLinks=true),skipOutput:()=>void(this.skipsOutput=true),saveSnapshot:title=>this.saveSnapshot(title),
saveCookies:cookies=>this.channel.sendEvent({kind:"cookies",cookies:toJson(cookies)}),enqueuePage:(...args)=>this.
enqueuePage(args)})}enqueuePage([first,method,postData,contentType]){const isUrl=typeof first==="str\
ing"||first instanceof Native.URL;const request=isUrl?{url:first,method,postData,contentType}:first??
{};this.addLink({type:"UserEnqueued",selectedBy:"enqueuePage",url:`${request.url??""}`,uniqueKey:request.
uniqueKey,label:request.label,method:request.method,postData:request.postData,contentType:request.contentType,
queuePosition:request.queuePosition,interceptRequestData:request.interceptRequestData})}saveSnapshot(title){
const{maxSnapshots}=this.config.limits;if(++this.snapshotCount>maxSnapshots){if(this.snapshotCount===
maxSnapshots+1)this.channel.sendLog("warn",`A page keeps only its first ${maxSnapshots} snapshots.`);
return}const name=`${title??""}`.slice(0,200);this.channel.sendEvent({kind:"snapshot",name,html:this.
serializeDocument()})}serializeDocument(){const{doctype,documentElement}=this.window.document;return(doctype?
`<!DOCTYPE ${doctype.name}>`:"")+(documentElement?.outerHTML??"")}reportResult(result){if(this.hasResult)
return;let json;try{json=toJson(result)}catch(error){return this.reportError(`The result cannot be s\
tored as JSON: ${formatError(error)}`)}const{maxResultBytes}=this.config.limits;const mayExceedLimit=json.
length*MAX_BYTES_PER_CODE_UNIT>maxResultBytes;if(mayExceedLimit&&encodeUtf8(json).length>maxResultBytes){
return this.reportError(`The result is over the limit of ${maxResultBytes/2**20} MB`)}this.sendResult(
json,null)}reportError(error){this.sendResult("null",error)}sendResult(json,error){if(this.hasResult)
return;this.hasResult=true;nativeClearTimeout(this.timerId);this.onResult();this.linkFilter.setPageResult(
json);this.channel.sendEvent({kind:"result",json,error,skipsOutput:this.skipsOutput&&!error,startedAt:this.
startedAt,finishedAt:getEpochTime(),html:this.parameters.includesHtml?this.serializeDocument():void 0,
hasPasswordField:this.#hasPasswordField,failedResources:this.listFailedResources()})}get mayFollowLinks(){
return this.parameters.isBelowMaxDepth&&!this.skipsLinks&&!this.hasNofollow}get followRules(){return this.
parameters.mayFollowRules?this.rules:null}get hasNofollow(){if(!this.config.obeysRobots)return false;
const tags=[...this.window.document.querySelectorAll(ROBOTS_TAGS)];return this.parameters.nofollow||
tags.some(tag=>NOFOLLOW.test(tag.getAttribute("content")??""))}findClickableElements(){const selector=this.
config.clickableElementsSelector;return selector?[...this.window.document.querySelectorAll(selector)]:
[]}surveyLinks(pendingRequestCount=0,resourceErrorStatus=0){if(!this.parameters.isStartPage&&!this.config.
reportsLinkDecisions)return;const{document:document2}=this.window;const anchors=[...document2.querySelectorAll(
LINKS)];this.#survey??={anchorCount:anchors.filter(anchor=>isHttpUrl(getHref(anchor)??"")).length,clickableCount:this.
findClickableElements().length,pendingRequestCount,resourceErrorStatus,hasScripts:!!document2.querySelector(
"script:not([type*=json i])"),skipsLinks:this.skipsLinks}}findSkipRule(element){return this.rules?.findSkipRule(
element)??null}rejectIfSkipped(element){const rule=this.findSkipRule(element);if(!rule)return false;
const href=getHref(element);const url=href??getTargetUrl(element)??this.window.location.href;if(href)
this.addLink({type:"FoundLink",url,element});else this.linkFilter.rejectLink({type:"LinkClicked",url,
element},SkipReason.SKIP_RULE,rule);return true}addRefreshLink(maxDelaySeconds=0){const{document:document2}=this.
window;const tag=document2.querySelector("meta[http-equiv=refresh i]");const parts=REFRESH.exec(tag?.
getAttribute("content")??this.parameters.refresh);if(parts&&+parts[1]<=maxDelaySeconds){this.addLink(
{type:"Other",url:resolveUrl(parts[3],document2.baseURI)})}}endVisit(extraFields){if(this.hasEnded)return;
this.hasEnded=true;this.channel.sendEvent({kind:"links",...this.linkFilter.drainReport(),nofollow:this.
parameters.isBelowMaxDepth&&!this.skipsLinks&&this.hasNofollow,rules:[...this.rules?.matchedRuleNames??
[]],survey:this.#survey,failedResources:this.listFailedResources(),...extraFields})}};var MAX_CHAIN_DELAY_MS=3e3;var MIN_TIMER_DELAY_MS=16;var ASSUMED_REQUEST_DELAY_MS=100;var MAX_POLL_INTERVAL_MS=1e3;
var MESSAGE_RESPONSE_TIMEOUT_MS=3e3;var ActivityTracker=class{maxTimerDelayMs=1e3;pendingRequestCount=0;cause={
isBackground:false,delayMs:0};lastCausedAt=-Infinity;isMessageDiscarded=()=>false;#pendingTasks=new Native.
Set;#openRequests=new Native.Set;#actionIndex=0;#periodicTimers=new Native.Set;#isInstalled=false;#hasWrappedRequests=false;#functionRequests;constructor(functionRequests){
this.#functionRequests=functionRequests}get isBusy(){return this.pendingRequestCount>0||this.#pendingTasks.
size>0}get#isInActionChain(){return!this.cause.isBackground&&this.cause.delayMs<MAX_CHAIN_DELAY_MS}beginAction(){
this.install();this.#actionIndex++;this.pendingRequestCount=0;this.#pendingTasks.clear();this.setCause(
{isBackground:false,delayMs:0})}waitUntilIdle(timeoutMs){return waitWhile(()=>this.isBusy,timeoutMs)}markRequestsTimedOut(){
for(const request of this.#openRequests){if(request.actionIndex===this.#actionIndex)request.startedAt=
-Infinity}}drainTimedOutUrls(timeoutMs){const latestStartTime=getMonotonicTime()-timeoutMs;const urls=[];
for(const request of this.#openRequests){if(request.startedAt>latestStartTime)continue;this.#openRequests.
delete(request);urls.push(resolveUrl(request.url,document.baseURI))}return urls}async setCause(cause,waitForExpiry=()=>sleep(
0)){this.cause=cause;if(!cause.isBackground)this.lastCausedAt=getMonotonicTime();await waitForExpiry();
if(this.cause===cause)this.cause={isBackground:false,delayMs:0}}beginRequest(method="GET",url=""){const actionIndex=this.#actionIndex;
const{isBackground,delayMs}=this.cause;const isCaused=!isBackground&&delayMs<MAX_CHAIN_DELAY_MS+this.
maxTimerDelayMs;if(isCaused)this.pendingRequestCount++;const request={url,actionIndex,startedAt:getMonotonicTime()};
if(isCaused&&url)this.#openRequests.add(request);const endFunctionRequest=this.#functionRequests.trackRequest(
method);let hasEnded=false;return()=>{if(hasEnded)return;hasEnded=true;endFunctionRequest();this.#openRequests.
delete(request);const isCurrent=isCaused&&actionIndex===this.#actionIndex;if(isCurrent)this.pendingRequestCount--;
this.setCause({isBackground:!isCurrent,delayMs:delayMs+ASSUMED_REQUEST_DELAY_MS})}}install(){if(this.#isInstalled)
return;this.#isInstalled=true;this.#wrapTimers("setTimeout","clearTimeout");this.#wrapTimers("setInt\
erval","clearInterval");this.#wrapTimers("requestAnimationFrame","cancelAnimationFrame");this.wrapRequests();
this.#wrapAsyncMethod(ReadableStreamDefaultReader.prototype,"read");for(const name of["json","text",
"arrayBuffer","blob"])this.#wrapAsyncMethod(Response.prototype,name);observeInstances("WebSocket",socket=>this.#trackMessages(
socket,"send",socket));observeInstances("Worker",worker=>this.#trackMessages(worker,"postMessage",worker));
observeInstances("EventSource",source=>this.#trackMessages({},"",source));observeInstances("MessageC\
hannel",({port1,port2})=>{this.#trackMessages(port1,"postMessage",port2);this.#trackMessages(port2,"\
postMessage",port1)})}wrapRequests(){if(this.#hasWrappedRequests)return;this.#hasWrappedRequests=true;
this.#wrapAsyncMethod(window,"fetch",([input,init])=>[`${init?.method??input?.method??"GET"}`,`${input?.
url??input}`]);this.#wrapXhr()}wrapJqueryAnimations(flushMutations){const effects=window.jQuery?.fx??
{};wrapMethod(effects,"timer",(startTimer,receiver,[step])=>{const chainStartedAt=getMonotonicTime()-
this.cause.delayMs;if(this.#isInActionChain&&step.anim)this.#pendingTasks.add(step);step.anim?.always(
()=>this.#pendingTasks.delete(step));const runStep=()=>{flushMutations();const delayMs=getMonotonicTime()-
chainStartedAt;this.setCause({isBackground:!this.#pendingTasks.has(step),delayMs});const isRunning=step();
flushMutations();return isRunning};return apply(startTimer,receiver,[assign(runStep,step)])})}#wrapXhr(){
const targets=new Native.WeakMap;wrapMethod(XMLHttpRequest.prototype,"open",(open,request,args)=>{targets.
set(request,[`${args[0]}`,`${args[1]}`]);return apply(open,request,args)});wrapMethod(XMLHttpRequest.
prototype,"send",(send,request,args)=>{const endRequest=this.beginRequest(...targets.get(request)??[]);
const endIfDone=()=>request.readyState%4===0&&endRequest();request.addEventListener("readystatechang\
e",endIfDone,true);request.addEventListener("loadend",endRequest);try{return apply(send,request,args)}finally{
endIfDone()}})}#wrapAsyncMethod(owner,name,getTarget=()=>[]){wrapMethod(owner,name,(original,receiver,args)=>{
const promise=apply(original,receiver,args);return promise.finally(this.beginRequest(...getTarget(args)))})}#trackMessages(sender,methodName,recipient){
const pendingMessages=[];let sentAt=Infinity;wrapMethod(sender,methodName,(send,receiver,args)=>{if(this.#isInActionChain&&
!this.isMessageDiscarded(recipient)){const cause={isBackground:false,delayMs:this.cause.delayMs+MIN_TIMER_DELAY_MS};
pendingMessages.push(cause);this.#pendingTasks.add(cause);nativeSetTimeout(()=>this.#pendingTasks.delete(
cause),MESSAGE_RESPONSE_TIMEOUT_MS)}sentAt=getMonotonicTime();return apply(send,receiver,args)});recipient.
addEventListener("message",()=>{const awaited=pendingMessages.splice(0).filter(cause=>this.#pendingTasks.
delete(cause));const isBackground=this.lastCausedAt<sentAt;sentAt=Infinity;this.setCause(awaited[0]??
{isBackground,delayMs:0})})}#wrapTimers(startName,cancelName){const isInterval=startName==="setInter\
val";const toTaskKey=id=>startName==="requestAnimationFrame"?-id:id;wrapMethod(window,startName,(original,receiver,[
callback,delay,...rest])=>{const timerDelayMs=Math.max(Number(delay)||0,MIN_TIMER_DELAY_MS);const timerSignature=`${timerDelayMs}\
 ${callback}`;const isAwaited=this.#shouldAwaitTimer(timerSignature,timerDelayMs,isInterval);let{delayMs}=this.
cause;const runCallback=(...args)=>{delayMs+=timerDelayMs;const isBackground=!this.#pendingTasks.has(
toTaskKey(id));if(!isInterval||delayMs>=MAX_CHAIN_DELAY_MS)this.#pendingTasks.delete(toTaskKey(id));
this.setCause({isBackground,delayMs,timerSignature},drainMicrotasks);return typeof callback==="funct\
ion"?apply(callback,window,args):globalEval(`${callback}`)};const id=apply(original,receiver,[runCallback,
delay,...rest]);if(isAwaited)this.#pendingTasks.add(toTaskKey(id));return id});wrapMethod(window,cancelName,
(original,receiver,args)=>{this.#pendingTasks.delete(toTaskKey(args[0]));if(isInterval)this.#periodicTimers.
delete(this.cause.timerSignature??"");return apply(original,receiver,args)})}#shouldAwaitTimer(signature,delayMs,isInterval){
const isLoading=this.#actionIndex===0;const isRescheduled=this.cause.timerSignature===signature;const isPeriodic=isInterval?
isLoading:isRescheduled&&this.cause.isBackground;if(isPeriodic&&!signature.endsWith("[native code] }"))
this.#periodicTimers.add(signature);if(isLoading?isInterval||isRescheduled:this.#periodicTimers.has(
signature))return false;return this.#isInActionChain&&delayMs<=(isInterval?MAX_POLL_INTERVAL_MS:this.
maxTimerDelayMs)}};function observeInstances(className,onInstance){wrapConstructor(window,className,
(original,args,newTarget)=>{const instance=construct(original,args,newTarget);onInstance(instance);return instance})}var ClickSamples=class{#clickedElements=new Native.Map;#navigationTypes=new Native.Map;#hasUnattributedNavigation=false;#knownTypes;#config;constructor(knownTypes,config){
this.#knownTypes=knownTypes;this.#config=config}getNavigationType(element){return this.#knownTypes[this.#hashShape(
element)]}addSample(element){const shape=this.#hashShape(element);this.#clickedElements.set(element,
{shape,href:getHref(element)});if(!this.#navigationTypes.has(shape))this.#navigationTypes.set(shape,
"")}recordNavigation({type,url},element,isRejected){const sample=element&&this.#clickedElements.get(
element);if(sample&&url===sample.href&&type!=="FormSubmitted"){if(this.#navigationTypes.get(sample.shape)===
"")this.#navigationTypes.set(sample.shape,type)}else if(!isRejected){if(sample)this.#navigationTypes.
set(sample.shape,null);this.#hasUnattributedNavigation||=!element}}exportTypes(){const types={...this.#knownTypes};
let count=Object.keys(types).length;this.#navigationTypes.forEach((type,shape)=>{if(type===null||this.#hasUnattributedNavigation)
return;if(count++<this.#config.limits.maxClickSamples)types[shape]=type});return types}#hashShape(element){
const markup=[element,element.parentElement].map(node=>[node?.localName,node?.getAttribute("class"),
node?.getAttributeNames().map(name=>`${name}=${!!node.getAttribute(name)}`)]);const isLink=isOtherPage(
getHref(element),location.href,this.#config);const action=isLink?"":[getLinkText(element),element.getAttribute(
"href")];return hashText(`${markup} ${element.getAttribute("onclick")} ${action}`.replace(/\d+/g,""))}};var Dom;function readDomNatives(pageWindow){return{MutationObserver:pageWindow.MutationObserver,PerformanceObserver:pageWindow.
PerformanceObserver,addEventListener:pageWindow.EventTarget.prototype.addEventListener,click:pageWindow.
HTMLElement.prototype.click,requestAnimationFrame:pageWindow.requestAnimationFrame.bind(pageWindow)}}
function captureDomNatives(pageWindow){Dom=readDomNatives(pageWindow)}function waitForAnimationFrame(){
return new Native.Promise(resolve=>Dom.requestAnimationFrame(resolve))}function clickElement(element){
if(element instanceof HTMLElement)apply(Dom.click,element,[]);else element.dispatchEvent(new MouseEvent(
"click",{bubbles:true,cancelable:true,view:window}))}function clickWithPointerEvents(element){const options={
bubbles:true,cancelable:true,composed:true,pointerType:"mouse"};for(const type of["pointerdown","mou\
sedown","pointerup","mouseup"]){element.dispatchEvent(new PointerEvent(type,options))}clickElement(element)}var MAX_CLICK_TIMEOUT_MS=3e3;var MAX_COLLECTION_ATTEMPTS=3;function getClickTimeoutMs(config){return Math.
min(MAX_CLICK_TIMEOUT_MS,config.resourceTimeoutMs)}function isBlockedSocket(recipient,config){const origin=/^wss?:\/\/[^/]+\//.
exec(recipient.url??"")?.[0];return!!origin&&!isAllowedClickRequest(origin,config)}var LinkDiscovery=class{#links=new Native.
Map;#hasClicked=false;constructor(visit,{activity,listeners,navigation},collectElements,samples=null){
this.visit=visit;this.activity=activity;this.listeners=listeners;this.navigation=navigation;this.collectElements=
collectElements;this.samples=samples}async discoverLinks(){let elements=this.collectElements();if(!elements.
length)return;const mayWriteOnUnload=!this.samples&&this.listeners.hasUnloadListener();if(mayWriteOnUnload||
elements.some(element=>this.#needsClick(element))){elements=await this.#enterReadOnlyMode(elements)}
await this.#clickElements(elements)}#needsClick(element){return this.#predictNavigation(element,getHref(
element))===void 0&&!this.visit.findSkipRule(element)}#predictNavigation(element,href){const isPlainLink=element.
localName==="a"&&href?.startsWith("http")&&!element.hasAttribute("target")&&!this.listeners.hasClickListener(
element);return isPlainLink?"LinkClicked":this.samples?.getNavigationType(element)}async#enterReadOnlyMode(elements){
this.visit.linkFilter.isReadOnly=true;this.activity.isMessageDiscarded=recipient=>isBlockedSocket(recipient,
this.visit.config);for(let attempt=1;;attempt++){await this.#blockLinkUrls(elements);const isCurrent=elements.
every(element=>element.isConnected);if(isCurrent||attempt===MAX_COLLECTION_ATTEMPTS)return elements;
elements=this.collectElements()}}#blockLinkUrls(elements){const linkUrls=[];for(const element of elements){
const url=this.#getUnblockedUrl(element);if(!url)continue;this.#links.set(url,element);linkUrls.push(
url)}return this.visit.channel.sendCall({kind:"enterReadOnly",linkUrls})}#getUnblockedUrl(element){const url=getEnclosingHref(
element);return url?.startsWith("http")&&!this.#links.has(url)?url:null}async#clickElements(elements){
const{visit,activity,navigation}=this;let element=null;navigation.onCandidate=candidate=>this.#addNavigation(
{...candidate,element});navigation.allowsSameDocument=false;activity.beginAction();for(const next of elements){
if(this.#hasClicked&&this.#getUnblockedUrl(next)){element=null;await this.#blockLinkUrls(elements)}element=
next;if(visit.rejectIfSkipped(element))continue;const href=getHref(element);const type=this.#predictNavigation(
element,href);if(type&&href)visit.addLink({type,url:href,element});else if(type===void 0&&visit.linkFilter.
isReadOnly){this.#hasClicked=true;this.samples?.addSample(element);clickElement(element);await null}
if(href)visit.addLink({type:"FoundLink",url:href,element})}element=null;if(elements.some(clicked=>"f\
orm"in clicked))await sleep(0);await activity.waitUntilIdle(getClickTimeoutMs(visit.config));if(this.#hasClicked)
await this.#addBlockedLinks();navigation.allowsSameDocument=true}async#addBlockedLinks(){for(const url of await this.
visit.channel.sendCall({kind:"getBlockedLinks"})){const element=this.#links.get(url);this.#addNavigation(
{type:"LinkClicked",url,element,supersedesFoundLink:true})}}#addNavigation(candidate){this.visit.addLink(
candidate);const element=candidate.element??this.#links.get(candidate.url);this.samples?.recordNavigation(
candidate,element,this.visit.linkFilter.isRejected(candidate.url))}};var SCROLL_TIMEOUT_MS=12e4;var GROWTH_TIMEOUT_MS=400;async function scrollPage(level,{maxScrollHeight,
resourceTimeoutMs},activity){if(level?.simulateScroll)await scrollToEnd(findMainScroller(),Infinity,
resourceTimeoutMs,activity);else if(maxScrollHeight)await scrollToEnd(getPageScroller(),maxScrollHeight,
resourceTimeoutMs,activity)}function getPageScroller(){return document.scrollingElement??document.documentElement}
function findMainScroller(){const getRange=element=>element.scrollHeight-element.clientHeight;const isScroller=element=>/auto|scroll/.
test(getComputedStyle(element).overflowY)&&!element.closest("nav, aside, textarea");return[...document.
querySelectorAll("body, body *")].reduce((best,element)=>getRange(element)>getRange(best)&&isScroller(
element)?element:best,getPageScroller())}async function scrollToEnd(scroller,maxHeight,idleTimeoutMs,activity){
const deadline=getMonotonicTime()+SCROLL_TIMEOUT_MS;const scrollTo=top=>scroller.scrollTo({top,behavior:"\
instant"});const waitUntilIdle=async()=>{await activity.waitUntilIdle(Math.min(idleTimeoutMs,deadline-
getMonotonicTime()));if(getMonotonicTime()<deadline)activity.markRequestsTimedOut()};const viewportHeight=Math.
min(scroller.clientHeight,innerHeight)||innerHeight;const measureContent=()=>scroller.scrollHeight>viewportHeight?
scroller.scrollHeight:(document.body?.offsetHeight??0)-viewportHeight;while(getMonotonicTime()<deadline){
const{scrollHeight}=scroller;const previousSize=measureContent();const targetTop=Math.min(scrollHeight,
maxHeight)-viewportHeight;activity.beginAction();for(let top=scroller.scrollTop;top<targetTop&&getMonotonicTime()<
deadline;){top=Math.min(top+viewportHeight,targetTop);scrollTo(top);await waitForAnimationFrame()}if(targetTop<=
0)window.dispatchEvent(new Event("scroll"));await waitForAnimationFrame();await sleep(0);await waitUntilIdle();
if(scrollHeight>=maxHeight)break;await waitWhile(()=>measureContent()===previousSize,GROWTH_TIMEOUT_MS);
await waitUntilIdle();if(measureContent()<=previousSize)break}scrollTo(0)}var MAX_RESTORE_CLICKS=3;var ClickSimulation=class{#targets=[];constructor(visit,instrumentation,rules,states){
this.visit=visit;this.instrumentation=instrumentation;this.rules=rules;this.states=states;this.request=
parseJson(visit.parameters.request)}async discoverLinks(collectClickableElements){const{visit}=this;
const collectElements=()=>{const elements=collectClickableElements();if(elements.length)this.#targets=
this.rules.findClickTargets();const targetElements=new Native.Set(this.#targets.map(({element})=>element));
return elements.filter(element=>!targetElements.has(element))};const samples=new ClickSamples(visit.
parameters.clickSamples??{},visit.config);await new LinkDiscovery(visit,this.instrumentation,collectElements,
samples).discoverLinks();if(!visit.linkFilter.isReadOnly)return this.#clickTargets();return{nextClickIndex:this.#getNextIndex(
0),clickSamples:samples.exportTypes()}}async#clickTargets(){const{visit,rules,states}=this;const{firstClickIndex,
clickTimeLimitMs,isBreadthFirst}=visit.parameters;const deadline=getMonotonicTime()+clickTimeLimitMs;
this.#targets=await waitForClickTargets(rules,firstClickIndex,visit.config);if(isBreadthFirst&&states.
hasPendingSiblings&&!firstClickIndex){return{nextClickIndex:this.#getNextIndex(0)}}states.captureContent();
for(let clickIndex=firstClickIndex||1;clickIndex;clickIndex=this.#getNextIndex(clickIndex)){const target=this.#targets[clickIndex-
1];if(!target)break;if(this.#rejectIfSkipped(target))continue;const result=await this.#clickTarget(target,
clickIndex);if(result)return result;if(getMonotonicTime()>deadline)return{nextClickIndex:this.#getNextIndex(
clickIndex)};if(!this.#targets[clickIndex]?.element.isConnected)this.#targets=rules.findClickTargets()}
return{}}#getNextIndex(clickIndex){return clickIndex<this.#targets.length?clickIndex+1:0}#rejectIfSkipped({
element,url}){const rule=this.rules.matchSkipRule(element,url);const link={type:"LinkClicked",url:url??
this.request.url,element};if(rule)this.visit.linkFilter.rejectLink(link,SkipReason.SKIP_RULE,rule);return rule!==
null}async#clickTarget({element,rule},clickIndex){const{visit,states,request}=this;const{config,parameters}=visit;
const{navigation}=this.instrumentation;const source={element,selectedBy:rule,label:parameters.label};
const pageUrl=location.href;const previousContent=states.latestContent;const pagerMarkup=getDuplicatePagerMarkup(
this.#targets.slice(clickIndex-1));const navigations=[];navigation.onCandidate=candidate=>{if(!isSamePage(
candidate,pageUrl,config))navigations.push(candidate)};const hasChanged=await states.clickAndWait(element,
()=>navigations.length>0);navigation.onCandidate=()=>{};const isNewState=hasChanged&&navigations.every(
candidate=>isQueryUpdate(candidate,pageUrl,config));if(!isNewState){for(const candidate of navigations)
visit.addLink({...candidate,...source});const isUnchanged=!hasChanged&&!isOtherPage(location.href,pageUrl,
config);return isUnchanged?null:{nextClickIndex:this.#getNextIndex(clickIndex)}}const fromHash=states.
hashContent(previousContent);const stateHash=states.hashContent();const pathIndex=states.clickPath.findIndex(
click=>click.fromHash===stateHash);if(pathIndex>=0){const isRestored=this.#getNextIndex(clickIndex)&&
await this.#restoreState(pathIndex,fromHash);return isRestored?null:{nextClickIndex:this.#getNextIndex(
clickIndex)}}states.clickPath.push({fromHash,step:[parameters.level,clickIndex]});const uniqueKey=`${request.
uniqueKey.replace(/#state-\w{16}$/,"")}#state-${stateHash}`;const link={type:"LinkClicked",url:request.
url,uniqueKey,clickIndex,...source};const nextClickIndex=this.#isDuplicatePager(clickIndex,pagerMarkup)?
0:this.#getNextIndex(clickIndex);states.hasPendingSiblings=nextClickIndex>0;return{nextClickIndex,pageStateKey:stateHash?
visit.addLink(link)?.uniqueKey:void 0}}async#restoreState(pathIndex,expectedHash){const{visit,instrumentation,
states}=this;if(states.clickPath.length-pathIndex>MAX_RESTORE_CLICKS)return false;const steps=states.
clickPath.splice(pathIndex).map(({step})=>step);if(!await replayClicks(visit,instrumentation,states,
steps))return false;await scrollPage(this.rules.level,visit.config,instrumentation.activity);states.
captureContent();this.#targets=this.rules.findClickTargets();return states.hashContent()===expectedHash}#isDuplicatePager(clickIndex,previousMarkup){
if(!previousMarkup)return false;const markup=getDuplicatePagerMarkup(this.rules.findClickTargets().slice(
clickIndex-1-this.#targets.length));return markup!==null&&markup!==previousMarkup}};function getDuplicatePagerMarkup(targets){
if(targets.length!==2)return null;const[first,second]=targets.map(({element})=>element);const markups=[
first,second].map(element=>element.parentElement?.innerHTML);const areEqual=first.parentElement!==second.
parentElement&&markups[0]===markups[1];return areEqual&&first.isEqualNode(second)?`${markups[0]}`:null}
function isSamePage({method,url},pageUrl,config){return!method&&isHttpUrl(url)&&!isOtherPage(url,pageUrl,
config)}function isQueryUpdate({type,url},pageUrl,{considerUrlFragment}){const[from,to]=[pageUrl,url].
map(text=>Native.URL.parse(text));const isNewFragment=considerUrlFragment&&from?.hash!==to?.hash;return type===
"OnUrlChanged"&&from?.pathname===to?.pathname&&!isNewFragment}async function waitForClickTargets(rules,minCount,config){
let targets=[];await waitWhile(()=>(targets=rules.findClickTargets()).length<minCount,config.resourceTimeoutMs/
2);return targets}async function replayClicks(visit,{activity},states,steps,onBeforeClick){const{config}=visit;
for(const[stepIndex,step]of steps.entries()){const[levelIndex,clickIndex]=step;const level=config.levels[levelIndex];
await scrollPage(level,config,activity);await onBeforeClick?.(stepIndex);const targets=await waitForClickTargets(
new LevelRules(level,visit),clickIndex,config);if(targets.length<clickIndex)return false;states.captureContent();
states.clickPath.push({fromHash:states.hashContent(),step});if(!await states.clickAndWait(targets[clickIndex-
1].element))return false}return true}var PENDING_GET_TIMEOUT_MS=250;var FunctionRequests=class{#pending=new Native.Set;#isTracking=false;hasWritten=false;wrapSendBeacon(){
wrapMethod(Navigator.prototype,"sendBeacon",(sendBeacon,receiver,args)=>{const isQueued=apply(sendBeacon,
receiver,args);if(isQueued&&this.#isTracking)this.#trackBeacon(resolveUrl(args[0],document.baseURI));
return isQueued})}trackUntilResult(visit){this.#pending.clear();this.#isTracking=true;this.hasWritten=
false;visit.onResult=()=>sleep(0).then(()=>this.#isTracking=false)}trackRequest(method){const request={
method:method.toUpperCase()};if(this.#isTracking){this.#pending.add(request);this.hasWritten||=request.
method!=="GET"}return()=>void this.#pending.delete(request)}async waitForPendingRequests(writeTimeoutMs){
const hasWrite=()=>[...this.#pending].some(({method})=>method!=="GET");await waitWhile(()=>this.#pending.
size>0,PENDING_GET_TIMEOUT_MS);await waitWhile(hasWrite,writeTimeoutMs)}#trackBeacon(url){const endRequest=this.
trackRequest("POST");const observer=new Dom.PerformanceObserver(entries=>{if(!entries.getEntriesByName(
url).length)return;observer.disconnect();endRequest()});observer.observe({type:"resource"})}};var CLICK_EVENTS=/^(?:click|DOMActivate)$/;var UNLOAD_EVENTS=["beforeunload","pageswap","pagehide","\
visibilitychange","unload"];var ListenerTracker=class{#clickTargets=new Native.WeakSet;#hasAddedUnloadListener=false;install(){
wrapMethod(EventTarget.prototype,"addEventListener",(addEventListener2,target,args)=>{if(CLICK_EVENTS.
test(args[0]))this.#clickTargets.add(target??window);else if(UNLOAD_EVENTS.includes(args[0]))this.#hasAddedUnloadListener=
true;return apply(addEventListener2,target,args)});wrapMethod(Element.prototype,"attachShadow",(attachShadow,host,args)=>{
this.#clickTargets.add(host);return apply(attachShadow,host,args)})}hasUnloadListener(){const targets=[
window,document];const hasHandler=type=>targets.some(target=>target[`on${type}`]);return this.#hasAddedUnloadListener||
window.length>0||UNLOAD_EVENTS.some(hasHandler)}hasClickListener(element){if(this.#clickTargets.has(
window)||window.onclick)return true;for(let node=element;node;node=node.parentNode){if(this.#clickTargets.
has(node)||node.onclick||node.shadowRoot)return true}return false}};function markParentAsListening(){
window.frameElement?.ownerDocument.addEventListener("click",()=>{})}var JAVASCRIPT_URL=/^javascript:/i;var NavigationShim=class{onCandidate=candidate=>void this.bufferedCandidates.
push(candidate);bufferedCandidates=[];allowsSameDocument=true;isClicking=false;isReloadRequested=false;#functionRequests;constructor(functionRequests){
this.#functionRequests=functionRequests}install(){window.navigation?.addEventListener("navigate",event=>this.#onNavigate(
event,true));this.#addListeners();wrapMethod(window,"open",(_open,_receiver,[initialUrl,target])=>{const navigate=reference=>{
const url=reference?resolveUrl(`${reference}`,document.baseURI):"";if(url)this.onCandidate({type:"Ot\
her",url,isMainFrame:!findFrame(target,document)})};navigate(initialUrl);return createPopupShim(navigate)});
wrapMethod(HTMLFormElement.prototype,"submit",(submit,form)=>{if(!this.#interceptForm(form,null))apply(
submit,form,[])});for(const name of["back","forward","go"])wrapMethod(History.prototype,name,()=>{})}handleEvent(event){
if(event.type==="click")this.#onClick(event);else this.#onSubmit(event)}beginClicking(){if(this.isClicking)
return;this.isClicking=true;this.#addListeners();for(const frame of document.querySelectorAll("ifram\
e, frame")){const frameWindow=frame.contentDocument?.defaultView;frameWindow?.navigation?.addEventListener(
"navigate",event=>this.#onNavigate(event,false));defineProperty(frame,"src",{configurable:true,get:()=>resolveUrl(
frame.getAttribute("src")??"",document.baseURI),set:reference=>{if(!this.isClicking)return frame.setAttribute(
"src",reference);const url=resolveUrl(reference,document.baseURI);this.onCandidate({type:"Other",url,
isMainFrame:false})}})}}#addListeners(){apply(Dom.addEventListener,window,["click",this,true]);apply(
Dom.addEventListener,window,["submit",this,true])}#onNavigate(event,isMainFrame){if(!isMainFrame&&!this.
isClicking)return;const{url,sameDocument}=event.destination;if(!(sameDocument&&this.allowsSameDocument))
event.preventDefault();if(isMainFrame&&!sameDocument&&isDocumentUrl(url))this.isReloadRequested=true;
const source=event.sourceElement;const form=source?.localName==="form"?source:source?.form;if(form){
const submitter=source===form?null:source;return this.onCandidate({...buildFormCandidate(form,submitter,
url),isMainFrame})}const isLinkClick=event.sourceElement?.matches(LINKS);const isHistoryChange=sameDocument&&
!event.hashChange;const type=isLinkClick?"LinkClicked":isHistoryChange?"OnUrlChanged":"Other";this.onCandidate(
{type,url,isMainFrame})}#onClick(event){const clicked=event.composedPath()[0];const link=clicked?.closest?.(
LINKS);const button=!link&&clicked?.closest?.("button, input");if(button?.form&&SUBMIT_TYPES.test(button.
type))button.formNoValidate=true;const target=link&&parseTarget(link.getAttribute("target"));if(!link||
!(this.isClicking||target||JAVASCRIPT_URL.test(getHref(link)??"")))return;replaceDefaultAction(event,
!!target,()=>{const url=getHref(link)??"";const frame=findFrame(target,document);const isSameDocument=!target&&
url.includes("#")&&isDocumentUrl(url);if(frame&&!this.isClicking||isSameDocument&&this.allowsSameDocument)
return;event.preventDefault();if(JAVASCRIPT_URL.test(url))runJavascriptUrl(url);else this.onCandidate(
{type:"LinkClicked",url,isMainFrame:!frame})})}#onSubmit(event){if(!event.isTrusted)return;replaceDefaultAction(
event,true,()=>{const form=event.target;if(this.#interceptForm(form,event.submitter))event.preventDefault()})}#interceptForm(form,submitter){
if(getFormMethod(form,submitter)==="dialog")return false;const frame=findFrame(parseTarget(getFormAttribute(
form,submitter,"target")),document);if(frame&&!this.isClicking){frame.addEventListener("load",this.#functionRequests.
trackRequest("POST"),{once:true});return false}const action=getFormAttribute(form,submitter,"action");
if(JAVASCRIPT_URL.test(action))runJavascriptUrl(action);else this.onCandidate({...buildFormCandidate(
form,submitter,location.href),isMainFrame:!frame});return true}};function isDocumentUrl(url){return stripFragment(
url)===stripFragment(location.href)}function replaceDefaultAction(event,survivesStopPropagation,action){
const targets=survivesStopPropagation?event.composedPath():[window];const onEvent=current=>{if(current!==
event||!(event.cancelBubble||event.currentTarget===window))return;for(const target of targets)target.
removeEventListener(event.type,onEvent);if(!event.defaultPrevented)action()};for(const target of targets)
apply(Dom.addEventListener,target,[event.type,onEvent])}function createPopupShim(navigate){const locationShim=defineProperty(
{assign:navigate,replace:navigate},"href",{set:navigate});const popup={closed:false,focus(){},blur(){},
close(){}};return defineProperty(popup,"location",{get:()=>locationShim,set:navigate})}function runJavascriptUrl(url){
const code=url.slice("javascript:".length);try{globalEval(code.replace(/(?:%[\da-f]{2})+/gi,decodeURIComponent))}catch{}}var TIME_OF_DAY=/\d{1,2}:\d\d:\d\d(?:[.,]\d+)?/g;var EPOCH_TIME=/\b\d{13}\b/g;var DAY_MS=864e5;var VOLATILE_CHANGE_COUNT=2;
function getNodeContent(node){if(node instanceof Element)return node.getAttribute("href")??node.getAttribute(
"src")??"";return node instanceof Text?collapseWhitespace(node.data):""}function*iterateContentNodes(root){
const walker=document.createTreeWalker(root);for(let node=root;node;node=walker.nextNode()){if(getNodeContent(
node))yield node;if(node instanceof Element&&node.shadowRoot)yield*iterateContentNodes(node.shadowRoot)}}
function createPathGetter(){const paths=new Native.Map;return function getPath(element){const parent=element?.
parentElement;if(!parent)return element?.localName??"";if(!paths.has(element)){const parentPath=getPath(
parent);const counts=new Native.Map;for(const child of parent.children){const count=(counts.get(child.
localName)??0)+1;counts.set(child.localName,count);paths.set(child,child.getAttribute("id")||`${parentPath}\
/${child.localName}[${count}]`)}}return paths.get(element)??""}}function readContent(){const getPath=createPathGetter();
return[...iterateContentNodes(document)].filter(isVisible).map(node=>{const element=getClosestElement(
node);return{node,element,text:maskTimestamps(getNodeContent(node)),path:getPath(element)}})}function maskTimestamps(text){
const maskIfRecent=digits=>Math.abs(+digits-getEpochTime())<DAY_MS?"time":digits;return text.replace(
TIME_OF_DAY,"time").replace(EPOCH_TIME,maskIfRecent)}var VolatileRegions=class{#nodes=new Native.WeakSet;#changeCounts=new Native.
Map;addMutations(records){const addedRoots=records.flatMap(record=>[...record.addedNodes]);const removedRoots=records.
flatMap(record=>[...record.removedNodes]);const[added,removed]=[addedRoots,removedRoots].map(roots=>roots.
flatMap(root=>[...iterateContentNodes(root)]));const[newNodes,oldNodes]=[subtractContent(added,removed),
subtractContent(removed,added)];const getTargets=type=>records.filter(record=>record.type===type).map(
({target})=>target);const edited=getTargets("characterData");const reordered=removedRoots.filter(node=>node.
isConnected).map(node=>node.parentNode);for(const node of[...newNodes,...oldNodes,...edited,...getTargets(
"attributes"),...reordered]){if(node&&!node.contains(document.body))this.#nodes.add(node)}const oldTexts=[
...oldNodes.map(getNodeContent),...records.map(({oldValue})=>oldValue??"")];this.#countChanges([...edited,
...oldNodes.length?newNodes:[]],oldTexts)}removeNode(node){for(;node;node=node.parentNode)this.#nodes.
delete(node)}containsNode(node){while(node&&!this.#nodes.has(node))node=node.parentNode;return node!==
null}containsItem({node,path}){return this.containsNode(node)||(this.#changeCounts.get(path)??0)>=VOLATILE_CHANGE_COUNT}#countChanges(replacements,oldTexts){
const maskDigits=text=>collapseWhitespace(text).replace(/\d+/g,"0");const oldShapes=new Native.Set(oldTexts.
map(maskDigits));const getPath=createPathGetter();const nodesByPath=new Native.Map(replacements.map(
node=>[getPath(getClosestElement(node)),node]));for(const[path,node]of nodesByPath){const increment=oldShapes.
has(maskDigits(getNodeContent(node)))?VOLATILE_CHANGE_COUNT:1;this.#changeCounts.set(path,(this.#changeCounts.
get(path)??0)+increment)}}};function subtractContent(nodes,others){const contents=new Native.Set(others.
map(getNodeContent));return nodes.filter(node=>!contents.has(getNodeContent(node)))}var MIN_IDLE_MS=30;var UNTRACKED_EFFECT_TIMEOUT_MS=400;var MAX_CLICK_TIMER_DELAY_MS=5e3;var MAX_ANIMATION_MS=1e3;
var OBSERVER_OPTIONS={subtree:true,childList:true,characterDataOldValue:true,attributes:true};var PageStates=class{latestContent=[];clickPath=[];hasPendingSiblings=false;#initialContent;#volatileRegions=new VolatileRegions;#changedAt=-Infinity;#activity;#timeoutMs;#observer;constructor(activity,timeoutMs){
this.#activity=activity;this.#timeoutMs=timeoutMs;activity.maxTimerDelayMs=MAX_CLICK_TIMER_DELAY_MS;
activity.beginAction();this.#observer=new Dom.MutationObserver(records=>this.#onMutations(records));
this.#observer.observe(document,OBSERVER_OPTIONS);activity.wrapJqueryAnimations(()=>this.#onMutations(
this.#observer.takeRecords()));const onAnimationEnd=({target})=>this.#volatileRegions.containsNode(target)&&
activity.setCause({isBackground:true,delayMs:0});for(const type of["transitionend","animationend"])addEventListener(
type,onAnimationEnd,true)}captureContent(){this.latestContent=readContent();this.#initialContent??=this.
latestContent;for(const root of new Native.Set(this.latestContent.map(({node})=>node.getRootNode()))){
if(root instanceof ShadowRoot)this.#observer.observe(root,OBSERVER_OPTIONS)}}async clickAndWait(element,hasNavigated=()=>false){
const clickedAt=getMonotonicTime();this.#activity.beginAction();clickWithPointerEvents(element);await drainMicrotasks();
if(hasNavigated()&&this.#changedAt<clickedAt&&!this.#activity.isBusy)return false;await this.#waitUntilIdle();
if(this.#detectChange(element))return true;const idleAt=getMonotonicTime();await waitWhile(()=>this.#changedAt<
idleAt&&!hasNavigated(),UNTRACKED_EFFECT_TIMEOUT_MS);await this.#waitUntilIdle();return this.#detectChange(
element)}hashContent(content=this.latestContent){const difference=this.#diffContent(content,this.#initialContent??
[]);return difference&&hashText(difference)}#onMutations(records){if(!records.length)return;if(this.#activity.
cause.isBackground)return this.#volatileRegions.addMutations(records);this.#changedAt=getMonotonicTime();
for(const{target,addedNodes}of records){this.#volatileRegions.removeNode(target);for(const node of addedNodes){
if(!(node instanceof HTMLScriptElement&&node.src))continue;const endRequest=this.#activity.beginRequest(
"GET",node.src);for(const type of["load","error"])node.addEventListener(type,endRequest,true)}}}#detectChange(clicked){
const previous=this.latestContent;const current=this.latestContent=readContent();const control=clicked.
closest("a, button");const isControl=({element})=>!!(control?.contains(element)||element?.closest(DISABLED));
return!!(this.#diffContent(current,previous)&&this.#diffContent(current,previous,isControl))}get#idleMs(){
return getMonotonicTime()-Math.max(this.#changedAt,this.#activity.lastCausedAt)}async#waitUntilIdle(){
const isBusy=()=>this.#activity.isBusy||this.#idleMs<MIN_IDLE_MS||this.#isAnimating();await waitWhile(
isBusy,this.#timeoutMs);this.#activity.markRequestsTimedOut()}#isAnimating(){if(this.#idleMs>MAX_ANIMATION_MS)
return false;return document.getAnimations().some(({playState,effect})=>{const isShort=Number(effect?.
getComputedTiming().endTime)<=MAX_ANIMATION_MS;const{target}=effect;return playState==="running"&&isShort&&
!this.#volatileRegions.containsNode(target)})}#diffContent(current,previous,isIgnored=()=>false){const counts=new Native.
Map;const countTexts=(items,increment)=>{for(const item of items){if(this.#volatileRegions.containsItem(
item)||isIgnored(item))continue;counts.set(item.text,(counts.get(item.text)??0)+increment)}};countTexts(
current,1);countTexts(previous,-1);return[...counts].filter(([,count])=>count!==0).map(([text,count])=>`${count}\
 ${text}`).sort().join("\n")}};var MAX_FAILED_RESOURCES=10;var API_RETRY_STATUSES=[408,429,503];var CACHE_BUSTER=/(?<=[?&])_=\d+/;var SCRIPT_URL=/^[^?#]*\.m?js(?:[?#]|$)/i;
function isScript({initiatorType,url}){return initiatorType==="script"||SCRIPT_URL.test(url)}function isOwnScriptOrApiCall(response){
if(Native.URL.parse(response.url)?.hostname!==location.hostname)return false;return isScript(response)||
/^(?:xmlhttprequest|fetch)$/.test(response.initiatorType)}var ResourceTracker=class{#loadedUrls=[];#errorResponses=new Native.
Map;#failedScriptUrls=new Native.Set;#observer=new Dom.PerformanceObserver(list=>this.#recordEntries(
list.getEntries()));install(){this.#observer.observe({type:"resource"});const onError=({target})=>target instanceof
HTMLScriptElement&&target.src&&this.#failedScriptUrls.add(target.src);window.addEventListener("error",
onError,{capture:true});wrapMethod(window,"fetch",(fetch,receiver,args)=>apply(fetch,receiver,args).
then(response=>{const{url,status}=response;this.#recordResponse({url,status,initiatorType:"fetch"});
return response}))}listLoadedUrls(){this.#recordEntries(this.#observer.takeRecords());return this.#loadedUrls}listFailedResources(hasWritten){
const resources=[];for(const response of this.#getErrorResponses()){const{url,status}=response;const isUnprocessed=API_RETRY_STATUSES.
includes(status);if(!(isUnprocessed||status>=500)||!isOwnScriptOrApiCall(response))continue;const isRetryable=!hasWritten&&
(isUnprocessed||isScript(response));if(resources.push({url,status,isRetryable})===MAX_FAILED_RESOURCES)
break}return resources}findErrorStatus(){for(const response of this.#getErrorResponses())if(isOwnScriptOrApiCall(
response))return response.status;return 0}listFailedScripts(){const urls=new Native.Set(this.#failedScriptUrls);
for(const response of this.#getErrorResponses())if(isScript(response))urls.add(response.url);const scripts=[];
for(const url of urls){const status=this.#errorResponses.get(url.replace(CACHE_BUSTER,""))?.status;scripts.
unshift([url,status?`status ${status}`:""])}return scripts}#getErrorResponses(){this.#recordEntries(
this.#observer.takeRecords());return this.#errorResponses.values()}#recordEntries(entries){for(const entry of entries){
const{name:url,responseStatus:status,initiatorType}=entry;this.#loadedUrls.push(url);if(initiatorType!==
"fetch")this.#recordResponse({url,status,initiatorType})}}#recordResponse(response){const key=response.
url.replace(CACHE_BUSTER,"");if(response.status>=400)this.#errorResponses.set(key,response);else if(response.
status)this.#errorResponses.delete(key)}};var TASK_FRAME=/^ +at .*\btask:\/\/.*/m;var LISTENER_FRAME=/^ +at HTML\w+\.[^]*^ +at .*\btask:\/\//m;
var NativeError=Error;function isTaskException({error,filename},currentStack){const frame=TASK_FRAME.
exec(error?.stack??"");return filename?.startsWith("task://")||!!frame&&!currentStack.includes(frame[0])}
function isTaskRejection(reason){const stack=`${reason?.stack}`;const frame=TASK_FRAME.exec(stack);return!!frame&&
!LISTENER_FRAME.test(stack.slice(0,frame.index+frame[0].length))}function observeTaskErrors(onError){
window.addEventListener("error",event=>{if(!isTaskException(event,`${new NativeError().stack}`))return;
const{error,filename,lineno,colno}=event;const position=error?.stack?"":formatPosition(`${filename}:${lineno}\
:${colno}`);onError(formatError(error)+position)});window.addEventListener("unhandledrejection",({reason})=>{
if(isTaskRejection(reason))onError(formatError(reason))})}var LATE_CONTENT_TIMEOUT_MS=1e4;var MAX_RESOURCE_TIMINGS=1e4;var BrowserPage=class{#config;#instrumentation;#currentVisit;#states;#resources=new ResourceTracker;constructor(config){
const functionRequests=new FunctionRequests;this.#config=config;this.#instrumentation={functionRequests,
activity:new ActivityTracker(functionRequests),listeners:new ListenerTracker,navigation:new NavigationShim(
functionRequests)}}get#visit(){if(!this.#currentVisit)throw new Error("the document was replaced dur\
ing the visit");return this.#currentVisit}installShims(){const{activity,functionRequests,listeners,navigation}=this.#instrumentation;
observeTaskErrors(error=>this.#currentVisit?.reportUncaughtError(error));navigation.install();listeners.
install();performance.setResourceTimingBufferSize(MAX_RESOURCE_TIMINGS);this.#resources.install();activity.
wrapRequests();if(this.#config.clickableElementsSelector)functionRequests.wrapSendBeacon();if(this.#config.
tracksActivityFromStart)activity.install()}async preparePageState(parameters){if(this.#shouldReload(
parameters))return"";const config=this.#config;const{activity,navigation}=this.#instrumentation;const visit=new Visit(
config,parameters,window);const{rules}=visit;const needsClicks=rules?.level.simulateClick||parameters.
replay.length>0;if(!this.#states&&(needsClicks||rules?.level.simulateScroll)){const isLoadingTargets=()=>activity.
pendingRequestCount>0&&rules?.findClickTargets().length===0;await activity.waitUntilIdle(getClickTimeoutMs(
config));await waitWhile(isLoadingTargets,LATE_CONTENT_TIMEOUT_MS)}const replaysFunction=!this.#states&&
parameters.clickSamples!==null;const onBeforeClick=stepIndex=>replaysFunction&&this.#replayPageFunction(
parameters,stepIndex);if(!this.#states&&needsClicks){this.#states=new PageStates(activity,config.resourceTimeoutMs);
navigation.isClicking=true;const isReplayed=await replayClicks(visit,this.#instrumentation,this.#states,
parameters.replay,onBeforeClick);navigation.isClicking=false;if(!isReplayed)return"The page has chan\
ged, and the clicks that led here cannot be repeated";if(parameters.replay.length)navigation.bufferedCandidates.
length=0}await scrollPage(rules?.level,config,activity);if(parameters.firstClickIndex)await onBeforeClick(
parameters.replay.length);return""}startVisit(parameters){const{functionRequests,navigation}=this.#instrumentation;
const visit=this.#currentVisit=new Visit(this.#config,parameters,window);if(this.#shouldReload(parameters))
return toJson([{kind:"reload"}]);visit.listFailedScripts=()=>this.#resources.listFailedScripts();visit.
listFailedResources=()=>this.#resources.listFailedResources(functionRequests.hasWritten);navigation.
onCandidate=candidate=>visit.addLink(candidate);for(const candidate of navigation.bufferedCandidates.
splice(0))visit.addLink(candidate);functionRequests.trackUntilResult(visit);if(parameters.firstClickIndex)
visit.reportResult(null);else visit.runPageFunction();return this.pollEvents()}pollEvents(){return this.#visit.
channel.pollEvents()}settleCall(response){this.#visit.channel.settleCall(response)}startLinkDiscovery(abortedUrls){
const visit=this.#visit;for(const url of abortedUrls)visit.addLink({type:"Other",url});this.#discoverLinks(
visit).then(result=>this.#endVisit(visit,result),error=>this.abortStep(`Clicking failed: ${formatError(
error)}`));return this.pollEvents()}abortStep(error){const visit=this.#visit;if(!visit.hasResult)return visit.
reportTimeout(error);visit.linkFilter.errors.add(error);this.#endVisit(visit,{})}async waitForRequests(timeoutMs){
await waitWhile(()=>this.#instrumentation.activity.pendingRequestCount>0,timeoutMs);await sleep(0);return this.#resources.
listLoadedUrls().join(" ")}drainTimedOutUrls(){return this.#instrumentation.activity.drainTimedOutUrls(
this.#config.resourceTimeoutMs)}#shouldReload({mayReload}){return mayReload&&this.#instrumentation.navigation.
isReloadRequested}#replayPageFunction(parameters,stepIndex){const current=parseJson(parameters.request);
const depth=current.depth-parameters.replay.length+stepIndex;const request=toJson({...current,depth,
label:parameters.chainLabels[stepIndex]});const visit=new Visit(this.#config,{...parameters,request},
window);return new Native.Promise(resolve=>{visit.onResult=()=>resolve(null);visit.runPageFunction()})}async#discoverLinks(visit){
const instrumentation=this.#instrumentation;visit.addRefreshLink();const surveyLinks=()=>visit.surveyLinks(
instrumentation.activity.pendingRequestCount,this.#resources.findErrorStatus());if(!visit.mayFollowLinks){
surveyLinks();return{}}const collectElements=()=>visit.parameters.firstClickIndex?[]:visit.findClickableElements();
if(this.#config.clickableElementsSelector){await instrumentation.functionRequests.waitForPendingRequests(
getClickTimeoutMs(this.#config))}surveyLinks();const rules=visit.followRules;visit.rules?.enableSkipRules();
instrumentation.navigation.beginClicking();if(rules?.level.simulateClick&&this.#states){return new ClickSimulation(
visit,instrumentation,rules,this.#states).discoverLinks(collectElements)}rules?.findMatches().forEach(
match=>rules.addLink(match));await new LinkDiscovery(visit,instrumentation,collectElements).discoverLinks();
return{}}#endVisit(visit,result){const{navigation}=this.#instrumentation;visit.endVisit(result);navigation.
isClicking=false;navigation.onCandidate=candidate=>result.pageStateKey&&navigation.bufferedCandidates.
push(candidate);if(result.pageStateKey)return;for(let id=nativeSetTimeout(()=>{});id>0;id--)nativeClearTimeout(
id)}};var BLOCKING_ELEMENTS="script[src]:not([async], [nomodule]), link[rel~=stylesheet i][href]";var MAX_EMPTY_ENCODED_BYTES=32;
var getEntriesByType=performance.getEntriesByType.bind(performance);function getNavigationTiming(){return getEntriesByType(
"navigation")[0]}function isDocumentEmpty(){return getNavigationTiming().decodedBodySize===0&&!document.
querySelector("head > *, body > *")}function assertBodyDecoded(){const timing=getNavigationTiming();
if(timing?.decodedBodySize===0&&timing.encodedBodySize>MAX_EMPTY_ENCODED_BYTES){throw new Error("tru\
ncated compressed body")}}function getDocumentBytes(){const{responseEnd,decodedBodySize}=getNavigationTiming();
return responseEnd?decodedBodySize:null}function listResourceTimings(){return getEntriesByType("reso\
urce")}function getLoadState(){const entries=listResourceTimings();const loadedUrls=new Native.Set(entries.
map(entry=>entry.name));const responseTimes=entries.filter(({initiatorType})=>!/xmlhttprequest|fetch|beacon/.
test(initiatorType)).map(entry=>entry.responseEnd);const timing=getNavigationTiming();const now=getMonotonicTime();
return{timeMs:now,isParsed:timing.domContentLoadedEventStart>0,idleMs:now-Math.max(timing.responseEnd||
now,...responseTimes),pendingUrls:[...document.querySelectorAll(BLOCKING_ELEMENTS)].filter(element=>/^$|script|module|css/i.
test(element.getAttribute("type")??"")).map(element=>element.src??getHref(element)).filter(url=>isHttpUrl(
url)&&!loadedUrls.has(url))}}function findCancelledUrls(sinceMs){const scriptUrls=new Native.Set([...document.
scripts].map(script=>script.src));return listResourceTimings().filter(({responseEnd})=>responseEnd>=
sinceMs).filter(({initiatorType,name})=>/script|xmlhttprequest|fetch/.test(initiatorType)||scriptUrls.
has(name)).map(({name})=>name)}function dispatchLoadEvent(){window.dispatchEvent(new Event("load"))}function resetTabState(){if(window===window.top){if(window.navigation?.activation?.navigationType===
"reload")return;if(window.name)window.name=""}else if(isOriginInUse())return;try{sessionStorage.clear()}catch{}}
function isOriginInUse(){return location.ancestorOrigins.contains(window.origin)||!!window.navigation?.
activation?.from||containsSameOriginWindow(window.top)}function containsSameOriginWindow(root){if(root!==
window&&Object.getPrototypeOf(root)!==null&&root.origin===window.origin)return true;for(let index=0;index<
root.length&&root[index];index++){if(containsSameOriginWindow(root[index]))return true}return false}function install(config){delete Navigator.prototype.serviceWorker;delete window.SharedWorker;resetTabState();
preserveFunctionSources();overrideGetter(window,"outerWidth",config.windowSize.width);overrideGetter(
window,"outerHeight",config.windowSize.height);if(window!==window.top)return markParentAsListening();
captureDomNatives(window);const page=new BrowserPage(config);page.installShims();return{preparePageState:parameters=>page.
preparePageState(parameters),startVisit(parameters){assertBodyDecoded();return page.startVisit(parameters)},
pollEvents:()=>page.pollEvents(),settleCall:response=>page.settleCall(response),startLinkDiscovery:abortedUrls=>page.
startLinkDiscovery(abortedUrls),abortStep(error){page.abortStep(error);return page.pollEvents()},waitForRequests:timeoutMs=>page.
waitForRequests(timeoutMs),drainTimedOutUrls:()=>toJson(page.drainTimedOutUrls()),findCancelledUrls:sinceMs=>toJson(
findCancelledUrls(sinceMs)),getDocumentBytes,isDocumentEmpty,getLoadState:()=>toJson(getLoadState()),
dispatchLoadEvent}}return __toCommonJS(browser_exports);})();
